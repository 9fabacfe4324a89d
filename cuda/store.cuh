// What a filter does after pc_fuse_store: it writes its sums in any type, and the residual.
#pragma once

#include "base/values.h"
#include "blocks.cuh"

namespace paraconv {

// Values of any type that feeds T, as they were loaded. Until they are converted, nothing waits for
// them. Narrow integers are widened by their loads, so all of them share one conversion.
template <class T, int Count>
class RawValues {
  uint32_t words[sizeof(T) / 4][Count];

public:
  // `each(zero, load)` calls `load(index, address)` with addresses of the zero's type.
  template <class Each>
  __device__ __forceinline__ void fetch(paraconv_type type, Each each) {
    const auto as = [&](auto zero) {
      each(zero, [&](int i, const decltype(zero) *from) {
        const auto value = __ldg(from);
        words[0][i] = uint32_t(value);
        if constexpr (sizeof zero == 8)
          words[1][i] = uint32_t(value >> 32);
      });
    };
    if (type == PARACONV_FLOAT32 ||
        (sizeof(T) == 8 && (type == PARACONV_INT32 || type == PARACONV_UINT32)))
      as(uint32_t{});
    else if (sizeof(T) == 8 && (type < PARACONV_INT8 || type > PARACONV_UINT16))
      as(std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>{});
    else if (type == PARACONV_UINT8)
      as(uint8_t{});
    else if (type == PARACONV_UINT16)
      as(uint16_t{});
    else if (type == PARACONV_INT16)
      as(int16_t{});
    else
      as(int8_t{});
  }

  // Calls `put(index, value)` for each.
  template <class Put>
  __device__ __forceinline__ void convert(paraconv_type type, Put put) const {
    const auto by = [&](auto value_of) {
#pragma unroll
      for (int i = 0; i < Count; i++)
        put(i, T(value_of(words[0][i], uint64_t(words[sizeof(T) / 8][i]) << 32 | words[0][i])));
    };
    if (type == PARACONV_FLOAT32)
      by([](uint32_t word, uint64_t) { return __uint_as_float(word); });
    else if (sizeof(T) == 8 && type == PARACONV_FLOAT64)
      by([](uint32_t, uint64_t both) { return __longlong_as_double(both); });
    else if (sizeof(T) == 4 || type < PARACONV_UINT32)
      by([](uint32_t word, uint64_t) { return int32_t(word); });
    else if (type == PARACONV_UINT32)
      by([](uint32_t word, uint64_t) { return word; });
    else if (type == PARACONV_INT64)
      by([](uint32_t, uint64_t both) { return int64_t(both); });
    else
      by([](uint32_t, uint64_t both) { return both; });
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
    if (count >= Count) {
#pragma unroll
      for (int i = 0; i < Count; i++, at += step)
        visit(at, i);
      return;
    }
    asm volatile("" : "+l"(step));
#pragma unroll
    for (int i = 0; i < Count - 1; i++, at += step)
      if (i < count)
        visit(at, i);
  }
};

// Applies the gain, which sums of integers never have, and writes as pc_write does, with its flags.
// The stores are marked as streaming, so that the L2 cache
// keeps the input until the residual reads it again.
template <class T, int Count>
__device__ __forceinline__ int store_values(const pc_array &to, const Strided<Count> &places,
                                            float gain, T (&values)[Count]) {
  int found = 0;
  const auto apply_gain = [&] {
#pragma unroll
    for (int i = 0; i < Count; i++)
      values[i] = with_gain(values[i], gain);
  };
  if (to.type == PARACONV_FLOAT32) {
    apply_gain();
    places.template each<float>(to.data, [&](float *at, int i) { __stcs(at, float(values[i])); });
  } else if constexpr (sizeof(T) == 8) {
    apply_gain();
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
__device__ __forceinline__ RawValues<T, Count> fetch_values(const pc_array &from,
                                                            const Strided<Count> &places) {
  RawValues<T, Count> raw = {};
  raw.fetch(from.type, [&](auto zero, auto load) {
    places.template each<decltype(zero)>(from.data, [&](auto *at, int i) { load(i, at); });
  });
  return raw;
}

// `missing` has a bit for each value. A difference of floats is the rounded one of doubles.
template <class T, int Count>
__device__ __forceinline__ void store_residual(const Store &store, const Strided<Count> &places,
                                               const RawValues<T, Count> &own,
                                               const T (&results)[Count], unsigned missing = 0) {
  T left[Count];
  own.convert(store.own.type,
              [&](int i, T value) { left[i] = missing >> i & 1 ? T(NAN) : value - results[i]; });
  if (sizeof(T) == 4 || store.residual.type == PARACONV_FLOAT32)
    places.template each<float>(store.residual.data,
                                [&](float *at, int i) { __stcs(at, float(left[i])); });
  else
    places.template each<T>(store.residual.data, [&](T *at, int i) { __stcs(at, left[i]); });
}

} // namespace paraconv
