// Tells whether a block's geometry is that of an earlier update. Readers make new arrays for each
// time step, so it goes by their contents.
#ifndef PARACONV_FILTERS_SIGNATURE_H
#define PARACONV_FILTERS_SIGNATURE_H

#include "blocks/Block.h"

namespace paraconv {

// Equal for equal bytes. The other ranks run the same library.
uint64_t HashOf(const void *bytes, size_t count, uint64_t before = 0);

// Of its place in the input, points, cells and ghost flags, and the named arrays.
uint64_t SignatureOf(const Block &block, vtkDataObject *data,
                     const std::vector<std::string> &arrays, int threads);

} // namespace paraconv

#endif
