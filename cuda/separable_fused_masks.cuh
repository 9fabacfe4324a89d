// How the fused separable kernel renormalises: from a plane to two layers, and from their sums to a
// mean. In double it gives the bits of the maps in masked_filter.c, and takes a weight array, whose
// products with the values could leave a float's range.
#pragma once

#include "march.cuh"

namespace paraconv {

// A missing sample's share. It adds nothing, and its sign tells it from a weight of 0.
constexpr float HoleShare = -0.0f;
__device__ __forceinline__ bool is_hole(float share) { return signbit(share); }
__device__ __forceinline__ bool is_hole(double share) {
  return __double_as_longlong(share) == INT64_MIN;
}

template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T value, share;
};

template <class T>
struct Mask {
  MissingMarks<T> marks;
  T scale;
  bool any_marks, drop_nan, keep_holes, nan_outweighs;
  pc_sampler weight;

  static Mask of(const pc_convolution &job) {
    const pc_masking &masking = *job.mask;
    Mask mask = {MissingMarks<T>::of(masking.marks),
                 T(job.weight.array.data ? 1 : job.kernel_sum),
                 pc_any_marks(&masking.marks),
                 masking.drop_nan,
                 masking.keep_holes,
                 masking.nan_outweighs,
                 job.weight};
    mask.weight.array.component_stride = 0;
    return mask;
  }

  __device__ __forceinline__ T mean(T sum, T shares, float gain, bool hole) const {
    // Every thread divides, by something harmless if need be, so that a warp stays together.
    const bool empty =
        (keep_holes & hole) | !(sizeof(T) == 4 ? shares > 0 : shares * gain >= DBL_MIN);
    shares = empty ? 1 : shares;
    T ratio;
    if constexpr (sizeof(T) == 4) {
      ratio = sum / (shares * gain) * scale; // the gain is still to come
    } else {
      ratio = with_gain(sum, gain) / with_gain(shares, gain) * scale;
      if (gain > 1 && isinf(ratio) && isfinite(sum))
        ratio = copysign(DBL_MAX, ratio);
    }
    return empty ? T(NAN) : ratio;
  }
};

// A PlaneReader that delivers the values that count, each beside its share.
template <class Shape, class T = typename Shape::T>
class MaskedReader;

template <class Shape>
__device__ __forceinline__ void put_layers(typename Shape::T *tile, int load,
                                           typename Shape::T value, typename Shape::T share) {
  constexpr int Pairs = Shape::InPitch * Shape::InHeight;
  const int i = PlaneReader<Shape>::index_of(load);
  if ((load + 1) * Shape::Threads <= Pairs || i < Pairs)
    reinterpret_cast<Pair<typename Shape::T> *>(tile)[i] = {value, share};
}

template <class Shape>
class MaskedReader<Shape, float> : public PlaneReader<Shape> {
  const March &march;
  const Mask<float> &mask;

public:
  static constexpr int found = 0; // the scan of the input tells of NaN

  __device__ __forceinline__ MaskedReader(const March &of, const Mask<float> &by,
                                          const Block &block,
                                          typename PlaneReader<Shape>::Marks &marks, int *scratch)
      : PlaneReader<Shape>(of, block, marks, scratch), march(of), mask(by) {}

  __device__ __forceinline__ void deliver(float *tile) const {
    const auto put_unless = [&](auto drops) {
      this->each_value([&](int k, float value) {
        const bool dropped = drops(value);
        put_layers<Shape>(tile, k, dropped ? 0 : value, dropped ? HoleShare : 1);
      });
    };
    if (mask.drop_nan && !mask.any_marks)
      put_unless([](float value) { return isnan(value); });
    else
      put_unless([&](float value) { return mask.drop_nan & !mask.marks.is_valid(value); });
    this->each_padded([&](int i, int marks) {
      if (i >= Shape::InPitch * Shape::InHeight)
        return;
      auto &[value, share] = reinterpret_cast<Pair<float> *>(tile)[i];
      share = pc_is_outside(marks) ? 0 : pc_is_constant(marks) ? 1 : share;
      value = share == 0 ? 0 : PC_PADDED(value, marks, float(march.in.wall));
    });
  }
};

template <class Shape>
class MaskedReader<Shape, double> {
  const March &march;
  const Mask<double> &mask;
  PlaneReader<Shape> values, weights;

public:
  int found = 0;

  __device__ __forceinline__ MaskedReader(const March &of, const Mask<double> &by,
                                          const Block &block,
                                          typename PlaneReader<Shape>::Marks &marks, int *scratch)
      : march(of), mask(by), values(of, block, marks, scratch),
        weights(of, by.weight.array.data ? by.weight : of.in, block, marks, scratch) {}

  __device__ __forceinline__ void fetch(int z) {
    values.fetch(z);
    if (mask.weight.array.data)
      weights.fetch(z);
  }

  __device__ __forceinline__ void deliver(double *tile) {
    double value[Shape::Loads], weight[Shape::Loads];
    values.each_value([&](int k, double stored) { value[k] = stored; });
    if (mask.weight.array.data)
      weights.each_value([&](int k, double stored) { weight[k] = stored; });
    else
#pragma unroll
      for (int k = 0; k < Shape::Loads; k++)
        weight[k] = 1;
    if (mask.any_marks)
#pragma unroll
      for (int k = 0; k < Shape::Loads; k++)
        value[k] = mask.marks.is_valid(value[k]) ? value[k] : NAN;
    if (values.padded())
#pragma unroll
      for (int k = 0; k < Shape::Loads; k++) {
        int i = values.index_of(k);
        asm volatile("" : "+r"(i)); // or its row and column would take registers throughout
        const int marks = values.marks_at(i);
        value[k] = PC_PADDED(value[k], marks, march.in.wall);
        weight[k] = pc_is_outside(marks) ? 0 : weight[k];
      }
    bool any_missing = false;
#pragma unroll
    for (int k = 0; k < Shape::Loads; k++) {
      const bool missing = isnan(value[k]) | isnan(weight[k]);
      any_missing |= missing;
      put_layers<Shape>(tile, k, missing | (weight[k] == 0) ? 0 : weight[k] * value[k],
                        missing ? HoleShare : weight[k] + 0.0);
    }
    if (mask.drop_nan || !any_missing)
      return;
#pragma unroll
    for (int k = 0; k < Shape::Loads; k++)
      if ((isnan(value[k]) | isnan(weight[k])) && (weight[k] != 0 || mask.nan_outweighs)) {
        put_layers<Shape>(tile, k, NAN, 1); // which makes every result in its reach NaN
        found = PC_FOUND_NAN;
      }
  }
};

} // namespace paraconv
