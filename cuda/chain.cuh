// The frame of the separable passes, which stream down the second axis of a Tiled.
//
// A thread owns one column and takes a batch of its rows at a time. Its unfinished sums form a
// chain in registers, on which each moves one place as a tap is added, so a value is read once and
// feeds every tap. The weights are kernel parameters, and take no registers. In a masked pass half
// of a warp carries the valid values of 16 columns, and the other half their validity.
#pragma once

#include "store.cuh"
#include "tile.cuh"

#include <cstring>

namespace paraconv {

constexpr int Warp = 32, HalfWarp = Warp / 2, StreamThreads = 128;
constexpr unsigned WholeWarp = ~0u;

// The first tap, a head of up to one link's taps, and whole links.
template <class T, int MostTaps>
class Chain {
  static constexpr int Rows = RunOf<T>, Link = 16, Links = (MostTaps - 1) / Link - 1;
  T waiting[MostTaps - 1] = {};

  // Passes the batch's sums through the places from First on. What comes out is Taps rows older.
  template <int Taps>
  __device__ __forceinline__ void pass(int first, const T *weights, const T (&values)[Rows],
                                       T (&sums)[Rows]) {
    T line[Taps + Rows];
#pragma unroll
    for (int i = 0; i < Taps + Rows; i++)
      line[i] = i < Taps ? waiting[first + i] : sums[i < Taps ? 0 : i - Taps];
#pragma unroll
    for (int k = 0; k < Taps; k++)
#pragma unroll
      for (int r = 0; r < Rows; r++)
        line[r + Taps - 1 - k] = fma(weights[first + k], values[r], line[r + Taps - 1 - k]);
#pragma unroll
    for (int i = 0; i < Taps + Rows; i++)
      (i < Rows ? sums[i < Rows ? i : 0] : waiting[first + i - Rows]) = line[i];
  }

public:
  // Each weight lies at the place where it is added.
  struct Taps {
    alignas(16) T at[MostTaps - 1];
    T first;
    int head, links;

    Taps(const T *weights, int count) : at{}, first(*weights++) {
      links = int(pc_max(count - 2, 0)) / Link;
      head = count - 1 - links * Link;
      for (int piece = Link; piece; piece /= 2)
        if (head & piece) {
          memcpy(at + piece % Link, weights, piece * sizeof(T));
          weights += piece;
        }
      memcpy(at + (Links + 1 - links) * Link, weights, links * Link * sizeof(T));
    }
  };

  // Takes the rows that complete the outputs from `output` on, and gives their sums. A tap of zero
  // would spread NaN, so the head goes in pieces that make its exact length. Links that hold none
  // of the outputs from 0 to `outputs` rest, which spares most of the halo's work.
  __device__ __forceinline__ void advance(const Taps &taps, int output, int outputs,
                                          const T (&values)[Rows], T (&sums)[Rows]) {
#pragma unroll
    for (int r = 0; r < Rows; r++)
      sums[r] = fma(taps.first, values[r], T(0));
    if (taps.head == Link) {
      pass<Link>(0, taps.at, values, sums);
    } else {
      if (taps.head & 8)
        pass<8>(8, taps.at, values, sums);
      if (taps.head & 4)
        pass<4>(4, taps.at, values, sums);
      if (taps.head & 2)
        pass<2>(2, taps.at, values, sums);
      if (taps.head & 1)
        pass<1>(1, taps.at, values, sums);
    }
#pragma unroll
    for (int later = Links - 1; later >= 0; later--) {
      const int oldest = output + later * Link;
      if (later < taps.links && oldest < outputs && oldest + Link + Rows > 0)
        pass<Link>((Links - later) * Link, taps.at, values, sums);
    }
  }
};

// A stride if it fits an int, which makes an address one instruction; else 0.
inline int short_stride(int64_t stride) { return llabs(stride) <= INT32_MAX ? int(stride) : 0; }

// Spelled in halves, since the assembler takes a mad.wide of two variables apart into three.
template <class T>
__device__ __forceinline__ T *row_at(T *first, int row, int stride) {
  T *sum;
  asm("{.reg .s32 low, high; mov.b64 {low, high}, %3; mad.lo.cc.s32 low, %1, %2, low;"
      "madc.hi.s32 high, %1, %2, high; mov.b64 %0, {low, high};}"
      : "=l"(sum)
      : "r"(row), "r"(stride), "l"(first));
  __builtin_assume(__isGlobal(sum));
  return sum;
}

// A block's rows of input, in shared memory. They start early enough for a batch to end at output
// 0, and those that no output needs repeat the nearest that one does.
template <class T>
struct RowTable {
  static constexpr int Rows = RunOf<T>;
  int lead, outputs, count; // `lead` rows come before the batch that completes output 0
  int *indices;
  uint8_t *marks;
  bool marked; // the boundary changes some value of the block

  __host__ __device__ static int in_batches(int rows) { return (rows + Rows - 1) & -Rows; }
  static size_t bytes(int outputs, int taps) {
    return (in_batches(outputs) + in_batches(taps - 1)) * (sizeof(int) + 1);
  }

  // Ends with a barrier.
  __device__ __forceinline__ RowTable(const Tiled &tiled, int first, int length, int step,
                                      int column_marks, void *memory)
      : lead(in_batches(tiled.taps[1] - 1)), outputs(min(length, tiled.size[1] - first)),
        count(lead + in_batches(outputs)), indices(static_cast<int *>(memory)),
        marks(reinterpret_cast<uint8_t *>(indices + count)) {
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      const int row = max(min(i - lead, outputs - 1) + tiled.taps[1] - 1, 0);
      const pc_image image = pc_look_up(&tiled.in.map[1], first + row);
      indices[i] = int(image.index) * step;
      marks[i] = image.marks;
      column_marks |= image.marks;
    }
    marked = __syncthreads_or(column_marks);
  }

  __device__ __forceinline__ bool is_marked(int row) const {
    const uint64_t *words = reinterpret_cast<const uint64_t *>(marks + row);
    return (words[0] | words[Rows / 8 - 1]) != 0;
  }

  // Starts copying a batch of one column into shared memory.
  template <int Pitch>
  __device__ __forceinline__ void copy(int row, const T *column, int stride, T *to) const {
    int from[Rows];
    read_vectors(indices + row, from);
#pragma unroll
    for (int r = 0; r < Rows; r++)
      __pipeline_memcpy_async(to + r * Pitch, row_at(column, from[r], stride), sizeof(T));
  }
};

// What a pass does about masks. All is zero for a plain one.
template <class T>
struct PassMask {
  bool layered, divides, drop_nan, keep_holes;
  MissingMarks<T> marks;
  T scale, valid_wall, per_valid_wall;
};

// Every array has the axes of the Tiled.
template <class T>
struct Pass {
  Tiled tiled;
  PassMask<T> mask;
  Store store;
  bool stores; // anything but sums of the work type
  int components;
  int in_bytes;           // of one value
  int in_stride, in_step; // if short, their product is the bytes from one row to the next
  int out_stride;         // in bytes, if that is short and plain stores will do
};

// Writes a thread's sums, a batch after the other.
template <class T>
class BatchWriter {
  static constexpr int Rows = RunOf<T>, Half = Rows / 2;
  const Pass<T> &pass;
  const Tiled &tiled = pass.tiled;
  const PassMask<T> &mask = pass.mask;
  Block at;
  T *out;
  int end;

  __device__ __forceinline__ Strided<Half> places(const pc_array &array, int y) const {
    return {pc_offset(&array, at.x, y, at.z) + at.group * array.component_stride, array.stride[1],
            end - y};
  }

  // The two threads of a column divide half of the batch each.
  __device__ __forceinline__ void divide(T (&sums)[Rows]) const {
    const bool second = threadIdx.x & HalfWarp;
#pragma unroll
    for (int r = 0; r < Half; r++) {
      const T other = __shfl_xor_sync(WholeWarp, second ? sums[r] : sums[Half + r], HalfWarp);
      const T sum = second ? other : sums[r];
      const T shares = with_gain(second ? sums[Half + r] : other, tiled.gain);
      const bool any = sizeof(T) == 8 ? shares >= DBL_MIN : shares > 0;
      sums[r] = sum / (any ? shares : 1) * (any ? mask.scale : T(NAN));
    }
  }

  // Means, other types and residuals go by half a batch, which leaves registers for the input.
  __device__ __forceinline__ void finish(T (&sums)[Rows], int first) const {
    const Store &store = pass.store;
    const bool reads = mask.keep_holes || store.residual.data;
#pragma unroll 1
    for (int half = 0; half < 2 - mask.divides; half++) {
      const int y = first + (mask.divides ? threadIdx.x / HalfWarp % 2 : half) * Half;
      RawValues<T, Half> own = {};
      if (reads)
        own = fetch_values<T>(store.own, places(store.own, y));
      if (mask.divides)
        divide(sums);
      unsigned missing = 0;
      if (reads && mask.divides)
        own.convert(store.own.type,
                    [&](int r, T value) { missing |= !mask.marks.is_valid(value) << r; });
      T results[Half];
#pragma unroll
      for (int r = 0; r < Half; r++) {
        results[r] = mask.keep_holes && missing >> r & 1 ? T(NAN) : sums[r];
        sums[r] = sums[Half + r];
      }
      raise_flags(store.flags, store_values(tiled.out, places(tiled.out, y), tiled.gain, results));
      if (store.residual.data)
        store_residual(store, places(store.residual, y), own, results, missing);
    }
  }

public:
  // A thread beyond the outputs has no `rows`.
  __device__ __forceinline__ BatchWriter(const Pass<T> &of, Block first, int rows)
      : pass(of), at(first), end(first.y + rows) {
    if (mask.layered && threadIdx.x & HalfWarp)
      first.group += pass.components;
    out = static_cast<T *>(tiled.out.data) + pc_offset(&tiled.out, at.x, at.y, at.z) +
          first.group * tiled.out.component_stride;
  }

  __device__ __forceinline__ void write(T (&sums)[Rows], int row) {
    const int y = at.y + row;
    if (pass.out_stride && __all_sync(WholeWarp, y + Rows <= end)) {
      if (tiled.gain != 1)
#pragma unroll
        for (int r = 0; r < Rows; r++)
          sums[r] = with_gain(sums[r], tiled.gain);
#pragma unroll
      for (int r = 0; r < Rows; r++)
        *row_at(out, r, pass.out_stride) = sums[r];
    } else if (pass.stores) {
      finish(sums, y);
    } else {
      write_column(out, tiled.out.stride[1], end - y, tiled.accumulate, tiled.gain, sums);
    }
    out += Rows * tiled.out.stride[1];
  }
};

} // namespace paraconv
