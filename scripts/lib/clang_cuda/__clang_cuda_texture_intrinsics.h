/* Stands in for clang 14's header, which needs the texture references that CUDA 12 dropped. */
template <class... Arguments>
__device__ void __nv_tex_surf_handler(const char *operation, Arguments...);
