/* What nvcc accepts and clang-tidy 14 does not. No build sees the files of this folder. */
#define alignas(bytes) __attribute__((aligned(bytes)))
template <class T>
__device__ T __ldcg(const T *from);
