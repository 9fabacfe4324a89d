// ducc0's FFT behind a C interface. It gets no threads and no cache of plans, so it keeps no state,
// and a call holds only the tables of its lengths and a few lines.
#include "transform.h"

#define DUCC0_NO_LOWLEVEL_THREADING
#define DUCC0_NO_FFT_CACHE
#include <ducc0/fft/fftnd_impl.h>
// NOLINTBEGIN(bugprone-suspicious-include): they must see the same settings.
#include <ducc0/infra/mav.cc>
#include <ducc0/infra/threading.cc>
// NOLINTEND(bugprone-suspicious-include)

namespace {

using Shape = ducc0::fmav_info::shape_t;

template <class T>
void transform_planes(T *data, void *spectra, size_t width, ptrdiff_t pitch, size_t height,
                      size_t count, bool inverse) {
  const ducc0::vfmav<std::complex<T>> spectrum(static_cast<std::complex<T> *>(spectra),
                                               {count, height, width / 2 + 1});
  const ducc0::vfmav<T> reals(data, {count, height, width},
                              {pitch * static_cast<ptrdiff_t>(height), pitch, 1});
  const Shape axes = height > 1 ? Shape{1, 2} : Shape{2};
  if (inverse)
    ducc0::c2r_mut(spectrum, reals, axes, false, T(1), 1);
  else
    ducc0::r2c(reals, spectrum, axes, true, T(1), 1);
}

template <class T>
void transform_columns(T *data, size_t length, ptrdiff_t stride, size_t count, bool inverse) {
  const ducc0::vfmav<std::complex<T>> columns(reinterpret_cast<std::complex<T> *>(data),
                                              {length, count}, {stride, 1});
  ducc0::c2c(columns, columns, {0}, !inverse, T(1), 1);
}

template <class Function>
bool succeeds(paraconv_type type, void *data, Function function) noexcept {
  try {
    if (type == PARACONV_FLOAT32)
      function(static_cast<float *>(data));
    else
      function(static_cast<double *>(data));
    return true;
  } catch (...) {
    return false;
  }
}

} // namespace

bool pc_transform_planes(paraconv_type type, void *data, int64_t width, int64_t height,
                         int64_t count, bool inverse) {
  return succeeds(type, data, [&](auto *values) {
    transform_planes(values, data, width, width / 2 * 2 + 2, height, count, inverse);
  });
}

bool pc_transform_lines(paraconv_type type, void *reals, void *spectra, int64_t length,
                        int64_t pitch, int64_t count, bool inverse) {
  return succeeds(type, reals, [&](auto *values) {
    transform_planes(values, spectra, length, pitch, 1, count, inverse);
  });
}

bool pc_transform_columns(paraconv_type type, void *data, int64_t length, int64_t stride,
                          int64_t count, bool inverse) {
  return succeeds(type, data,
                  [&](auto *values) { transform_columns(values, length, stride, count, inverse); });
}
