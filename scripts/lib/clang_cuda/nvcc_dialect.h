/* What nvcc accepts and clang-tidy 14 does not. No build sees the files of this folder. */
#define alignas(bytes) __attribute__((aligned(bytes)))
__host__ int min(int a, int b);
__host__ int max(int a, int b);
template <class T>
__device__ void __stcs(T *to, T value);
template <class T>
__device__ void __stcg(T *to, T value);
template <class T>
__device__ T __ldcg(const T *from);
