/* The memory and cores that this process may use: the host's, within its cgroups' limits. */
#ifndef PARACONV_HOST_LIMITS_H
#define PARACONV_HOST_LIMITS_H

#include <stdint.h>

typedef enum pc_resource { PC_BYTES, PC_CORES } pc_resource;

typedef struct pc_limit {
  uint64_t cgroup[2]; /* alike for the processes of a host that it binds together */
  double amount;
  pc_resource resource;
} pc_limit;

enum { PC_MOST_LIMITS = 12 }; /* a batch system sets two or three on each of four levels */

/* The first is the host's memory. The others are of cgroups v1 and v2, innermost first. */
typedef struct pc_host_limits {
  int32_t count;
  pc_limit each[PC_MOST_LIMITS];
} pc_host_limits;

/* What cannot be read is no limit. */
void pc_read_host_limits(pc_host_limits *limits);

/* The tightest limit, rounded up, and no more than `most`. */
int64_t pc_allowed(const pc_host_limits *limits, pc_resource resource, int64_t most);

/* The rising numbers of the cores in the affinity mask. Gives their count. */
enum { PC_MOST_CORES = 1024 };
int32_t pc_list_cores(int32_t cores[PC_MOST_CORES]);

#endif
