// LLVM's readers and writers of ELF files refer to zlib and zstd. We hand it no ELF file, and this keeps both
// libraries out of the user's process.
#include <stdlib.h>

#define NEVER_CALLED(name) \
  void name(void) { abort(); }

NEVER_CALLED(compress2)
NEVER_CALLED(compressBound)
NEVER_CALLED(crc32)
NEVER_CALLED(uncompress)
NEVER_CALLED(ZSTD_CCtx_setParameter)
NEVER_CALLED(ZSTD_compress)
NEVER_CALLED(ZSTD_compress2)
NEVER_CALLED(ZSTD_compressBound)
NEVER_CALLED(ZSTD_createCCtx)
NEVER_CALLED(ZSTD_decompress)
NEVER_CALLED(ZSTD_freeCCtx)
NEVER_CALLED(ZSTD_getErrorName)
NEVER_CALLED(ZSTD_isError)
