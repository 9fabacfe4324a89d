// Warnings of results that are right by the settings, but unlikely to be what the user meant. Each
// says what to set.
#ifndef PARACONV_FILTERS_WARNINGS_H
#define PARACONV_FILTERS_WARNINGS_H

#include "pipeline/FilterSpec.h"
#include "pipeline/Report.h"

namespace paraconv {

void WarnOfTasks(const FilterSpec &spec, const std::vector<Block> &blocks, Report &report);

// `domain` is the grid's points or cells.
void WarnOfKernel(const FilterSpec &spec, const Box &domain, const paraconv_plan_info &plan,
                  Report &report);

void WarnOfJob(const FilterSpec &spec, const Task &task, const paraconv_report &job,
               Report &report);

// Of a kernel image whose spacing is not the grid's.
void WarnOfSpacing(const FilterSpec &spec, const Geometry &grid, Report &report);

} // namespace paraconv

#endif
