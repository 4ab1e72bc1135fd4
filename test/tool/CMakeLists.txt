add_subdirectory(apps)
