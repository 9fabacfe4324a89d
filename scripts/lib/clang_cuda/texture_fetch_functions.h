/* What clang-tidy 14 needs to read sources for CUDA 12 and 13. Clang's own CUDA wrapper includes a
 * header of this name, which CUDA no longer has. No build sees this file. */
template <class Type, int Dimensions, cudaTextureReadMode Mode>
struct texture;
