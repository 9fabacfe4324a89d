/* What the steps on a mesh share. A step is a function of its arguments and of one item's number,
 * written once for the CPU and the GPU. Items run in any order, side by side. */
#ifndef PARACONV_MESH_STEPS_COMMON_H
#define PARACONV_MESH_STEPS_COMMON_H

#include "program/map.h"

enum {
  PC_MOST_VALUES = 4, /* that go through the sums together */
  PC_STRETCH = 256    /* samples of an item that reduces */
};

/* Before a short loop that the CPU is to run on vectors, and so must not unroll first. */
#ifdef __CUDACC__
#define PC_VECTOR_LOOP PC_UNROLL
#else
#define PC_VECTOR_LOOP _Pragma("GCC unroll 1")
#endif

/* Sums are taken in any order, so their terms must be whole multiples of one power of two. */
PC_INLINE void pc_add_to(double *sum, double term) {
#ifdef __CUDA_ARCH__
  atomicAdd(sum, term);
#else
  double known = 0, next = 0;
  __atomic_load(sum, &known, __ATOMIC_RELAXED);
  do
    next = known + term;
  while (!__atomic_compare_exchange(sum, &known, &next, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
#endif
}

PC_INLINE void pc_raise_to(unsigned long long *most, unsigned long long key) {
#ifdef __CUDA_ARCH__
  if (key > *(volatile unsigned long long *)most)
    atomicMax(most, key);
#else
  unsigned long long known = __atomic_load_n(most, __ATOMIC_RELAXED);
  while (key > known && !__atomic_compare_exchange_n(most, &known, key, true, __ATOMIC_RELAXED,
                                                     __ATOMIC_RELAXED)) {
  }
#endif
}

/* Doubles that are not negative are in the order of their bits. */
PC_INLINE void pc_raise_real(double *most, double value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  pc_raise_to((unsigned long long *)most, bits);
}

PC_INLINE int32_t pc_take_number(int32_t *counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(counter, 1);
#else
  return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
#endif
}

/* SplitMix64's finaliser, over a hash and one more number. */
PC_INLINE uint64_t pc_hash(uint64_t hash, double value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  bits ^= hash + UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

typedef struct pc_places {
  int64_t count;
  double *x[3];
  int32_t *layer; /* NULL for one; samples of different layers never interact */
} pc_places;

/* East, north and up at a place on the globe. */
PC_INLINE void pc_local_frame(const pc_places *places, int64_t i, double frame[3][3]) {
  const double x = places->x[0][i], y = places->x[1][i], z = places->x[2][i];
  const double across = sqrt(x * x + y * y), radius = sqrt(x * x + y * y + z * z);
  const double cosine = across > 0 ? x / across : 1, sine = across > 0 ? y / across : 0;
  const double up = z / radius, out = across / radius;
  frame[0][0] = -sine, frame[0][1] = cosine, frame[0][2] = 0;
  frame[1][0] = -up * cosine, frame[1][1] = -up * sine, frame[1][2] = out;
  frame[2][0] = out * cosine, frame[2][1] = out * sine, frame[2][2] = up;
}

/* The weights and values of the samples. Values enter the sums within -1 and 1, and measured from
 * the point of their range that is nearest to 0, so that an offset cancels nothing. */
typedef struct pc_carried {
  double *weights, *values; /* value v of sample i is at v pitch + i */
  int64_t pitch;
  double shift[PC_MOST_VALUES], gain[PC_MOST_VALUES];
} pc_carried;

/* One sum over the sources: of the kernel times the weight, up to two values, and up to two
 * coordinates of the source's offset from the target. -1 stands for none, and comes last. */
typedef struct pc_channel {
  int32_t value[2], axis[2];
} pc_channel;

PC_INLINE double pc_charge(const pc_carried *carried, const pc_channel *channel, int64_t i) {
  double charge = carried->weights[i];
  for (int k = 0; k < 2 && channel->value[k] >= 0 && charge != 0; k++) {
    const int v = channel->value[k];
    charge *= (carried->values[v * carried->pitch + i] - carried->shift[v]) * carried->gain[v];
  }
  return charge;
}

typedef struct pc_clear_arguments {
  double *values;
} pc_clear_arguments;

PC_INLINE void pc_clear_item(const pc_clear_arguments *call, int64_t i) { call->values[i] = 0; }

/* Copies or adds rows of 2^bits values. A list that is NULL counts from 0. */
typedef struct pc_move_arguments {
  const double *from;
  double *to;
  const int32_t *from_rows, *to_rows;
  int32_t bits;
  bool adds;
} pc_move_arguments;

PC_INLINE void pc_move_item(const pc_move_arguments *call, int64_t i) {
  const int64_t row = i >> call->bits, within = i - (row << call->bits);
  const int64_t from = call->from_rows ? call->from_rows[row] : row;
  const int64_t to = call->to_rows ? call->to_rows[row] : row;
  const double value = call->from[(from << call->bits) + within];
  if (call->adds)
    pc_add_to(&call->to[(to << call->bits) + within], value);
  else
    call->to[(to << call->bits) + within] = value;
}

#endif
