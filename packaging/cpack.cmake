# CPack reads this last, so it overrides what rocm-cmake sets for AMD's own packages.
set(CPACK_PACKAGE_VENDOR ${CPACK_DEBIAN_PACKAGE_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION
  "An independent drop-in for AMD's AQLprofile library, with a profiler command,
a thread-trace decoder and a simulated GPU.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_PACKAGE_RELEASE 1)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_DEBIAN_RUNTIME_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# ROCR is opened, not linked, and has one name in Debian and another in AMD's repository.
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS "libhsa-runtime64-1 | hsa-rocr")
string(APPEND CPACK_DEBIAN_DEVEL_PACKAGE_DEPENDS ", libhsa-runtime-dev | hsa-rocr-dev")

set(CPACK_RPM_PACKAGE_RELEASE 1)
set(CPACK_RPM_PACKAGE_LICENSE MIT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_AUTOREQPROV ON)
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
  /usr/lib/cmake /usr/lib/pkgconfig /usr/share/man /usr/share/man/man1)
unset(CPACK_RPM_RUNTIME_PACKAGE_SUGGESTS)
unset(CPACK_RPM_POST_INSTALL_SCRIPT_FILE)
unset(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE)
