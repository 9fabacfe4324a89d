/* Running a problem while calls fail. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "problem.h"
#include "seam.h"

enum { FFT_TRIAL = 3, TRIAL_COUNT = 10 };

/* Small problems that between them take every method and stage. */
problem *trial_problem(int64_t number, setup *how);

/* Fails each call of that kind in turn, in a fresh context. Each run must give the right result or
 * a clear error, the next one must work, and nothing may be held at the end. */
void fail_each_call(const problem *p, setup how, faults wanted);

#endif
