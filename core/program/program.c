/* Looking into a program, and the rewrites that jobs and back ends make to it. */
#include "program/program.h"

#ifndef __CUDACC__
#include <assert.h>
#include <string.h>
#endif

PC_MAP(pc_copy_map, char, (1), (1)) {
  (void)settings;
  out[0][0] = in[0][0];
  return 0;
}

#ifndef __CUDACC__

pc_id pc_find_field(const pc_program *program, pc_role role, const char *name) {
  PC_EACH_FIELD(program, role) {
    if (!(program->loop.own >> id & 1) && strcmp(program->fields[id].name, name) == 0)
      return id;
  }
  return 0;
}

const pc_cutoff *pc_cutoff_of(const pc_program *program) {
  PC_EACH_STEP(program) {
    if (step->cutoff)
      return step->cutoff;
  }
  return NULL;
}

pc_step *pc_writer_of(pc_program *program, pc_id field) {
  PC_EACH_STEP(program) {
    for (int i = 0; i < PC_MOST_WRITES; i++)
      if (step->writes[i] == field)
        return step;
  }
  return NULL;
}

pc_id pc_add_field(pc_program *program, pc_field field) {
  assert(program->field_count < PC_MOST_FIELDS);
  program->fields[program->field_count] = field;
  return program->field_count++;
}

void pc_remove_step(pc_program *program, pc_step *step) {
  const pc_step *last = program->steps + --program->step_count;
  memmove(step, step + 1, (size_t)(last - step) * sizeof *step);
}

void pc_prune(pc_program *program, pc_ids wanted) {
  for (int index = program->step_count - 1; index >= 0; index--) {
    pc_step *step = &program->steps[index];
    unsigned live = 0;
    for (int i = 0; i < PC_MOST_WRITES; i++)
      live |= (unsigned)(step->writes[i] && wanted >> step->writes[i] & 1) << i;
    if (!live) {
      pc_remove_step(program, step);
      continue;
    }
    if (step->kind == PC_MAP_STEP) /* the others write all or nothing */
      for (int i = 0; i < PC_MOST_WRITES; i++)
        step->writes[i] = live >> i & 1 ? step->writes[i] : 0;
    for (pc_operand *read = step->reads; read < step->reads + PC_MOST_READS; read++) {
      if (read->serves && !(read->serves & live))
        read->field = 0;
      wanted |= (pc_ids)1 << read->field;
    }
  }
}

int pc_count_readers(const pc_program *program, pc_id field) {
  int readers = 0;
  PC_EACH_STEP(program) {
    for (int i = 0; i < PC_MOST_READS; i++)
      readers += step->reads[i].field == field;
  }
  return readers;
}

void pc_drop_copies(pc_program *program) {
  for (int index = program->step_count - 1; index >= 0; index--) {
    pc_step *step = &program->steps[index];
    const pc_id from = step->reads[0].field, to = step->writes[0];
    bool only_copies = step->copies && to && program->fields[from].type == program->fields[to].type;
    for (int i = 1; i < PC_MOST_WRITES; i++)
      only_copies &= !step->writes[i];
    pc_step *writer = only_copies ? pc_writer_of(program, from) : NULL;
    if (writer && (writer->kind == PC_FILTER_STEP || writer->cutoff) &&
        pc_count_readers(program, from) == 1) {
      writer->writes[0] = to;
      pc_remove_step(program, step);
    }
  }
}

pc_step *pc_stage_input(pc_program *program, pc_step *step, unsigned pads) {
  const pc_id source = step->reads[0].field;
  pc_step *writer = pc_writer_of(program, source);
  if (writer && writer->kind == PC_MAP_STEP &&
      program->fields[source].type == step->weights->type) {
    writer->pads |= pads;
    return step;
  }
  assert(program->step_count < PC_MOST_STEPS);
  const pc_field *from = &program->fields[source];
  const pc_id staged = pc_add_field(program, (pc_field){NULL, PC_TEMPORARY, step->weights->type,
                                                        from->components, from->domain, false});
  step->reads[0].field = staged;
  memmove(step + 1, step, (size_t)(program->steps + program->step_count++ - step) * sizeof *step);
  *step = (pc_step){
      .reads = {{source, PC_VALUE}}, .writes = {staged}, .map = &pc_copy_map, .pads = pads};
  return step + 1;
}

#endif
