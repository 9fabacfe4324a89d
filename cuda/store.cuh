// What a filter does after pc_fuse_store: it writes its sums in any type, and the residual.
#pragma once

#include "base/values.h"
#include "blocks.cuh"

namespace paraconv {

// A value of any type that feeds T, as it was loaded. Until it is converted, nothing waits for it.
template <class T>
struct Raw {
  std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t> bits;

  template <class In>
  __device__ __forceinline__ void load(const In *from) {
    using Word = std::conditional_t<
        sizeof(In) == 1, uint8_t,
        std::conditional_t<sizeof(In) == 2, uint16_t,
                           std::conditional_t<sizeof(In) == 4, uint32_t, uint64_t>>>;
    bits = __ldg(reinterpret_cast<const Word *>(from));
  }

  template <class In>
  __device__ __forceinline__ T as() const {
    if constexpr (std::is_same_v<In, float>)
      return __uint_as_float(uint32_t(bits));
    else if constexpr (std::is_same_v<In, double>)
      return __longlong_as_double(bits);
    else
      return T(In(bits));
  }
};

struct Store {
  pc_array residual, own;
  int32_t *flags;
};

inline bool needs_store(const pc_convolution &job) {
  return job.residual.data || job.out.type != job.type;
}

__device__ __forceinline__ void raise_flags(int32_t *flags, int found) {
  if (found && (found & ~*flags))
    atomicOr(flags, found);
}

// Count values that lie a stride apart, of which only the first `count` are there.
template <int Count>
struct Strided {
  int64_t offset, stride;
  int count;

  template <class Value, class Visit>
  __device__ __forceinline__ void each(void *data, Visit visit) const {
    Value *at = static_cast<Value *>(data) + offset;
    int64_t step = stride;
    asm volatile("" : "+l"(step)); // or its multiples would take registers throughout
#pragma unroll
    for (int i = 0; i < Count; i++, at += step)
      if (i < count)
        visit(at, i);
  }
};

// As pc_write does, and with its flags. The stores are marked as streaming, so that the L2 cache
// keeps the input until the residual reads it again.
template <class T, int Count>
__device__ __forceinline__ int store_values(const pc_array &to, const Strided<Count> &places,
                                            const T (&values)[Count]) {
  int found = 0;
  if (to.type == PARACONV_FLOAT32) {
    places.template each<float>(to.data, [&](float *at, int i) { __stcs(at, float(values[i])); });
  } else if constexpr (sizeof(T) == 8) {
    if (to.type == PARACONV_FLOAT64)
      places.template each<double>(to.data, [&](double *at, int i) { __stcs(at, values[i]); });
    else
#pragma unroll 1
      for (int i = 0; i < min(Count, places.count); i++) {
        T value = values[0];
#pragma unroll
        for (int k = 1; k < Count; k++)
          value = i == k ? values[k] : value;
        found |= pc_write(&to, places.offset + i * places.stride, 0, value);
      }
  } else {
    const bool wide = to.type == PARACONV_INT16 || to.type == PARACONV_UINT16;
    const int span = wide ? UINT16_MAX : UINT8_MAX;
    const int least = to.type == PARACONV_INT8 || to.type == PARACONV_INT16 ? ~span / 2 : 0;
    // Adding 1.5 times 2^23 rounds a value to even, and leaves it in the low bits.
    constexpr float Rounder = 0x1.8p23f;
    constexpr int RounderBits = 0x4b400000;
    int whole[Count];
    unsigned reach = 0;
#pragma unroll
    for (int i = 0; i < Count; i++) {
      whole[i] = __float_as_int(values[i] + Rounder);
      reach |= unsigned(whole[i]) - unsigned(RounderBits + least);
    }
    if (reach > unsigned(span)) {
#pragma unroll
      for (int i = 0; i < Count; i++) {
        const int unclamped = __float2int_rn(values[i]);
        whole[i] = min(max(unclamped, least), least + span);
        if (i < places.count)
          found |= isnan(values[i]) ? PC_NAN_IN_INTEGER : whole[i] != unclamped ? PC_SATURATED : 0;
      }
    }
    if (wide)
      places.template each<uint16_t>(to.data, [&](uint16_t *at, int i) { *at = whole[i]; });
    else
      places.template each<uint8_t>(to.data, [&](uint8_t *at, int i) { *at = whole[i]; });
  }
  return found;
}

template <class T, int Count>
class RawValues {
  Raw<T> raw[Count];

public:
  __device__ __forceinline__ void fetch(const pc_array &from, const Strided<Count> &places) {
#pragma unroll
    for (int i = 0; i < Count; i++)
      raw[i].bits = 0;
    with_type<T>(from.type, [&](auto zero) {
      using In = decltype(zero);
      places.template each<In>(from.data, [&](const In *at, int i) { raw[i].load(at); });
    });
  }

  __device__ __forceinline__ void convert(paraconv_type type, T (&values)[Count]) const {
#pragma unroll
    for (int i = 0; i < Count; i++)
      values[i] = raw[i].template as<T>();
    if (type != type_of<T>)
      with_type<T>(type, [&](auto zero) {
#pragma unroll
        for (int i = 0; i < Count; i++)
          values[i] = raw[i].template as<decltype(zero)>();
      });
  }
};

// `missing` has a bit for each value. A difference of floats is the rounded one of doubles.
template <class T, int Count>
__device__ __forceinline__ void store_residual(const Store &store, const Strided<Count> &places,
                                               const RawValues<T, Count> &own,
                                               const T (&results)[Count], unsigned missing = 0) {
  T left[Count];
  own.convert(store.own.type, left);
#pragma unroll
  for (int i = 0; i < Count; i++)
    left[i] = missing >> i & 1 ? T(NAN) : left[i] - results[i];
  if (sizeof(T) == 4 || store.residual.type == PARACONV_FLOAT32)
    places.template each<float>(store.residual.data,
                                [&](float *at, int i) { __stcs(at, float(left[i])); });
  else
    places.template each<T>(store.residual.data, [&](T *at, int i) { __stcs(at, left[i]); });
}

} // namespace paraconv
