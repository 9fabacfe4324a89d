# Copies the static library with its allocations, its questions about the host and its CUDA calls
# renamed to seam_*, and lists the CUDA calls in a header. The product has no hook, and a CUDA call
# that is added to it cannot be missed.
# Takes LIBRARY, COPY, HEADER, NM and OBJCOPY.
execute_process(COMMAND ${NM} --undefined-only ${LIBRARY} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " U (cuda[A-Z][A-Za-z0-9_]*|__cudaLaunchKernel[a-z_]*)" calls "${symbols}")
list(TRANSFORM calls REPLACE " U " "")
list(REMOVE_DUPLICATES calls)
list(FILTER calls EXCLUDE REGEX "^cudaGetError|^cudaCreateChannelDesc") # these cannot fail

set(renamed malloc calloc realloc posix_memalign free pthread_create dlopen dlsym
            fopen gethostname getenv sched_getaffinity ${calls})
list(TRANSFORM renamed REPLACE "(.+)" "--redefine-sym=\\1=seam_\\1")
execute_process(COMMAND ${OBJCOPY} ${renamed} ${LIBRARY} ${COPY} COMMAND_ERROR_IS_FATAL ANY)

list(TRANSFORM calls REPLACE "(.+)" "CUDA_CALL(\\1)\n")
file(WRITE ${HEADER} "" ${calls})
