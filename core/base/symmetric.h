/* Symmetric matrices of 3 by 3. Shared by the CPU and the GPU. */
#ifndef PARACONV_SYMMETRIC_H
#define PARACONV_SYMMETRIC_H

#include "base/array.h"

#include <math.h>

/* Jacobi's rotations make a symmetric matrix diagonal, and turn the rows of `axes` with it. */
PC_INLINE void pc_diagonalise(double matrix[3][3], double axes[3][3]) {
  for (int sweep = 0; sweep < 5; sweep++)
    PC_UNROLL for (int p = 0; p < 3; p++) {
      const int q = (p + 1) % 3, r = (p + 2) % 3;
      if (fabs(matrix[p][q]) <= 1e-17 * (fabs(matrix[p][p]) + fabs(matrix[q][q])))
        continue;
      const double ratio = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
      const double t = copysign(1.0, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
      const double c = 1 / sqrt(t * t + 1), s = t * c, with_p = matrix[r][p], with_q = matrix[r][q];
      matrix[p][p] -= t * matrix[p][q], matrix[q][q] += t * matrix[p][q];
      matrix[p][q] = matrix[q][p] = 0;
      matrix[r][p] = matrix[p][r] = c * with_p - s * with_q;
      matrix[r][q] = matrix[q][r] = s * with_p + c * with_q;
      PC_UNROLL for (int a = 0; a < 3; a++) {
        const double old = axes[p][a];
        axes[p][a] = c * old - s * axes[q][a], axes[q][a] = s * old + c * axes[q][a];
      }
    }
}

PC_INLINE double pc_dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

PC_INLINE void pc_take_out(const double normal[3], double vector[3]) {
  const double along = pc_dot(vector, normal);
  for (int a = 0; a < 3; a++)
    vector[a] -= along * normal[a];
}

/* Makes row `k` of `normals` of what `normal` has across the rows before it, which are of length 1
 * or 0. */
PC_INLINE void pc_add_normal(double normals[3][3], int k, double normal[3]) {
  for (int other = 0; other < k; other++)
    pc_take_out(normals[other], normal);
  const double length = sqrt(pc_dot(normal, normal));
  for (int a = 0; a < 3 && length > 0; a++)
    normals[k][a] = normal[a] / length;
}

/* Of xx, yy, zz, xy, yz, xz. */
PC_INLINE double pc_norm_squared(const double m[6]) {
  return pc_dot(m, m) + 2 * pc_dot(m + 3, m + 3);
}

/* The eigenvalues, falling, of such a matrix within the `dimensions` that it spans. Near a double
 * one they are right to 1e-8 of the largest. */
PC_INLINE void pc_eigenvalues(const double matrix[6], int dimensions, double values[3]) {
  double size = 0, m[6];
  for (int p = 0; p < 6; p++)
    size += fabs(matrix[p]);
  const double gain = size > 1e-300 ? 1 / size : 0; /* keeps the cubes in range */
  for (int p = 0; p < 6; p++)
    m[p] = gain * matrix[p];
  const double trace = m[0] + m[1] + m[2], mean = trace * (dimensions == 3   ? 1.0 / 3
                                                           : dimensions == 2 ? 0.5
                                                                             : 1);
  if (dimensions < 3) {
    const double half =
        dimensions < 2 ? 0 : sqrt(fmax(2 * pc_norm_squared(m) - trace * trace, 0.0)) / 2;
    values[0] = size * (mean + half), values[1] = size * (mean - half), values[2] = 0;
    return;
  }
  for (int a = 0; a < 3; a++)
    m[a] -= mean;
  const double radius = sqrt(pc_norm_squared(m) * (1.0 / 6)), cube = 2 * radius * radius * radius;
  const double determinant = m[0] * (m[1] * m[2] - m[4] * m[4]) -
                             m[3] * (m[3] * m[2] - m[4] * m[5]) +
                             m[5] * (m[3] * m[4] - m[1] * m[5]);
  /* The cosine c of a third of the angle solves 4 c^3 - 3 c = r. It is a simple root for |r|. Both
   * the start and the inverse of the slope there are fitted parabolas, so no step divides. */
  const double r = cube > 0 ? determinant / cube : 0, target = fmin(fabs(r), 1.0);
  double c = 0.8660254 + target * (0.1620 - 0.0280254 * target);
  const double inverse = 0.1655 + target * (0.0277 * target - 0.0816);
  for (int step = 0; step < 5; step++)
    c -= (c * (4 * c * c - 3) - target) * inverse;
  const double alone = copysign(2 * radius * c, r), half = radius * sqrt(fmax(3 - 3 * c * c, 0.0));
  const double high = half - alone / 2, low = -half - alone / 2;
  values[0] = size * (mean + fmax(alone, high));
  values[1] = size * (mean + fmax(low, fmin(alone, high)));
  values[2] = size * (mean + fmin(alone, low));
}

#endif
