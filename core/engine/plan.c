/* Making a plan, and what it tells of itself. */
#include "engine/plan.h"

#include "operation_list.h"
#include "program/regions.h"

#include <stdlib.h>
#include <string.h>

#define DECLARE(name) paraconv_status pc_build_##name(pc_builder *builder);
PC_EACH_OPERATION(DECLARE)

static paraconv_status build_operation(pc_builder *builder) {
  const char *wanted = builder->options->operation_name;
#define BUILD(name) \
  if (strcmp(wanted, #name) == 0) \
    return pc_build_##name(builder);
  PC_EACH_OPERATION(BUILD)
#define LIST(name) " " #name
  return PC_FAIL(builder->error, PARACONV_INVALID, "Unknown operation \"%.80s\". There are:%s.",
                 wanted, PC_EACH_OPERATION(LIST));
}

paraconv_status pc_take_output_box(const paraconv_plan *plan, const paraconv_box *given,
                                   paraconv_box *box, paraconv_error *error) {
  PC_TRY(pc_check_box(given, "output box", error));
  *box = pc_box_to_engine(&plan->lattice, given);
  if (!pc_box_empty(box) && !pc_box_contains(&plan->output_domain, box))
    return PC_FAIL(error, PARACONV_INVALID, "The output box reaches outside the output domain.");
  return PARACONV_OK;
}

paraconv_status pc_find_output(const paraconv_plan *plan, const char *name, pc_id *id,
                               paraconv_error *error) {
  if (!name)
    return PC_FAIL(error, PARACONV_INVALID, "The name of an output is NULL.");
  *id = pc_find_field(&plan->program, PC_OUTPUT, name);
  if (!*id)
    return PC_FAIL(error, PARACONV_INVALID, "The plan's operation gives no %.80s.", name);
  if (plan->program.fields[*id].components == 0)
    return PC_FAIL(error, PARACONV_INVALID, "There is no %s. %s", name, plan->withheld.message);
  return PARACONV_OK;
}

static paraconv_status choose_outputs(paraconv_plan *plan, paraconv_error *error) {
  for (int64_t i = 0; i < plan->options.output_count; i++) {
    pc_id id = 0;
    PC_TRY(pc_find_output(plan, plan->options.outputs[i], &id, error));
    plan->outputs |= (pc_ids)1 << id;
  }
  PC_EACH_FIELD(&plan->program, PC_OUTPUT) {
    if (plan->options.output_count == 0 && plan->program.fields[id].components)
      plan->outputs |= (pc_ids)1 << id;
  }
  plan->outputs &= ~plan->program.loop.own;
  pc_prune(&plan->program, plan->outputs | plan->program.loop.own);
  return PARACONV_OK;
}

static void list_ports(paraconv_plan *plan) {
  const pc_field *fields = plan->program.fields;
  PC_EACH_FIELD(&plan->program, PC_INPUT) {
    if (pc_is_brought(plan, id))
      plan->ports[plan->input_count++] =
          (paraconv_port){fields[id].name, fields[id].type, fields[id].components};
  }
  plan->output_domain = pc_lattice_box(&plan->lattice);
  PC_EACH_FIELD(&plan->program, PC_OUTPUT) {
    if (!(plan->outputs >> id & 1))
      continue;
    plan->ports[plan->input_count + plan->output_count++] =
        (paraconv_port){fields[id].name, fields[id].type, fields[id].components};
    plan->output_domain = pc_box_intersection(&plan->output_domain, &fields[id].domain);
  }
}

static paraconv_status build(paraconv_plan *plan, const paraconv_kernel_options *kernel,
                             paraconv_error *error) {
  paraconv_plan_options *options = &plan->options;
  plan->lattice = pc_lattice_of(options);
  plan->program.field_count = 1;
  plan->program.wall = options->boundary_value;
  pc_builder builder = {
      options,          kernel, &plan->lattice,  &plan->program,
      &plan->constants, error,  &plan->withheld, plan->mesh.samples ? &plan->mesh : NULL};
  PC_TRY(build_operation(&builder));
  PC_TRY(pc_finish_building(&builder));
  PC_TRY(choose_outputs(plan, error));
  list_ports(plan);
  memset((void *)options->coordinates, 0, sizeof options->coordinates);
  options->operation_name = NULL;
  options->outputs = NULL;
  return PARACONV_OK;
}

/* To the maps, a mesh's samples are a line. */
static void lay_along_x(pc_mesh_request *mesh, paraconv_plan_options *options) {
  options->domain = (paraconv_box){{0}, {mesh->samples, 1, 1}};
  for (int axis = 0; axis < 3; axis++) {
    const paraconv_boundary rule = options->boundary[axis];
    mesh->periodic |= (unsigned)(rule == PARACONV_PERIODIC || rule == PARACONV_PERIODIC_SHARED_END)
                      << axis;
    if ((unsigned)rule <= PARACONV_EXTRAPOLATE)
      options->boundary[axis] = PARACONV_REFLECT;
  }
}

paraconv_status pc_plan_create(const paraconv_kernel *kernel, const paraconv_plan_options *options,
                               const pc_mesh_request *mesh, paraconv_plan **plan,
                               paraconv_error *error) {
  pc_clear_message(error);
  if (plan)
    *plan = NULL;
  if (!kernel || !plan)
    return PC_FAIL(error, PARACONV_INVALID, "The kernel or the place for the plan is NULL.");
  paraconv_plan_options given;
  PC_TRY(pc_read_struct(&given, sizeof given, PC_SIZE_THROUGH(paraconv_plan_options, direct_only),
                        options, "plan options", error));
  pc_mesh_request request = {0};
  if (mesh) {
    request = *mesh;
    request.kernel = kernel->options;
    lay_along_x(&request, &given);
  }
  PC_TRY(pc_check_plan_options(&given, error));
  paraconv_plan *made = calloc(1, sizeof *made);
  if (!made)
    return PC_NO_MEMORY(error, "the plan");
  made->options = given;
  made->mesh = request;
  const paraconv_status status = build(made, &kernel->options, error);
  if (status == PARACONV_OK)
    *plan = made;
  else
    paraconv_plan_destroy(made);
  return status;
}

paraconv_status paraconv_plan_create(const paraconv_kernel *kernel,
                                     const paraconv_plan_options *options, paraconv_plan **plan,
                                     paraconv_error *error) {
  return pc_plan_create(kernel, options, NULL, plan, error);
}

void paraconv_plan_destroy(paraconv_plan *plan) {
  if (plan)
    pc_free_constants(&plan->constants);
  free(plan);
}

/* An output reaches furthest from a corner of the domain, where differences are one-sided. */
static void describe_halo(const paraconv_plan *plan, paraconv_plan_info *info) {
  for (int corner = 0; corner < 2; corner++) {
    paraconv_box sample = plan->output_domain;
    for (int axis = 0; axis < 3; axis++) {
      sample.begin[axis] = corner ? sample.end[axis] - 1 : sample.begin[axis];
      sample.end[axis] = sample.begin[axis] + 1;
    }
    pc_regions regions;
    pc_find_regions(&plan->program, &plan->lattice, &sample, PC_UNFOLDED, &regions);
    const paraconv_box hull = pc_input_hull(&plan->program, &regions);
    for (int axis = 0; axis < 3; axis++) {
      const int user = plan->lattice.user_axis[axis];
      info->halo_below[user] =
          pc_max(info->halo_below[user], sample.begin[axis] - hull.begin[axis]);
      info->halo_above[user] = pc_max(info->halo_above[user], hull.end[axis] - sample.end[axis]);
    }
  }
}

paraconv_status paraconv_plan_describe(const paraconv_plan *plan, paraconv_plan_info *info,
                                       paraconv_error *error) {
  pc_clear_message(error);
  if (!plan)
    return PC_FAIL(error, PARACONV_INVALID, "The plan is NULL.");
  paraconv_plan_info ours = {.output_domain = pc_box_to_user(&plan->lattice, &plan->output_domain),
                             .result_type = pc_result_type(&plan->options),
                             .residual_type = pc_real_type(&plan->options),
                             .inputs = plan->ports,
                             .input_count = plan->input_count,
                             .outputs = plan->ports + plan->input_count,
                             .output_count = plan->output_count,
                             .is_global = pc_is_global(&plan->program)};
  const pc_stencil *stencil = &plan->constants.weights[0].stencil;
  for (int axis = 0; axis < 3; axis++) {
    const pc_cutoff_axis *whole = &plan->constants.weights[0].cutoff.axes[axis];
    ours.taps[plan->lattice.user_axis[axis]] = whole->period ? whole->size : stencil->taps[axis];
    ours.effective_width[plan->lattice.user_axis[axis]] = stencil->width[axis];
  }
  describe_halo(plan, &ours);
  return pc_write_struct(info, &ours, sizeof ours, "plan info", error);
}

int pc_plan_sources(const paraconv_plan *plan, const paraconv_box *box,
                    pc_source_box sources[PARACONV_MAX_SOURCE_BOXES]) {
  if (pc_box_empty(box))
    return 0;
  pc_regions regions;
  pc_find_regions(&plan->program, &plan->lattice, box, PC_FOLDED, &regions);
  const paraconv_box hull = plan->program.loop.rounds ? pc_lattice_box(&plan->lattice)
                                                      : pc_input_hull(&plan->program, &regions);
  const paraconv_box window = pc_window_of(&plan->lattice, &hull, 0);
  return pc_source_boxes(&plan->lattice, &window, sources);
}

paraconv_status paraconv_plan_source_boxes(const paraconv_plan *plan, const paraconv_box *box,
                                           paraconv_box sources[PARACONV_MAX_SOURCE_BOXES],
                                           int32_t *count, paraconv_error *error) {
  pc_clear_message(error);
  if (!plan || !box || !sources || !count)
    return PC_FAIL(error, PARACONV_INVALID,
                   "The plan, the box or the place for the sources is NULL.");
  *count = 0;
  paraconv_box outputs;
  PC_TRY(pc_take_output_box(plan, box, &outputs, error));
  pc_source_box ours[PARACONV_MAX_SOURCE_BOXES];
  *count = pc_plan_sources(plan, &outputs, ours);
  for (int i = 0; i < *count; i++)
    sources[i] = pc_box_to_user(&plan->lattice, &ours[i].box);
  return PARACONV_OK;
}

int pc_profile_axis(const paraconv_plan *plan) {
  int axis = 2;
  while (axis >= 0 && plan->lattice.user_axis[axis] != plan->options.profile_axis - 1)
    axis--;
  return axis;
}

/* FNV-1a. */
static void mix(uint64_t *hash, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    *hash = (*hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
}

uint64_t pc_plan_hash(const paraconv_plan *plan) {
  const paraconv_plan_options *options = &plan->options;
  const pc_masking *masking = &plan->program.masking;
  const double settings[] = {options->centering,
                             options->missing,
                             options->boundary_value,
                             masking->blank_bits,
                             options->last_component_is_alpha != 0,
                             options->profile_axis,
                             options->dark_vessels != 0,
                             options->frangi_alpha,
                             options->frangi_beta,
                             options->frangi_gamma,
                             plan->program.loop.rounds,
                             options->accelerate != 0,
                             options->total_variation};
  uint64_t hash = UINT64_C(0xcbf29ce484222325);
  mix(&hash, settings, sizeof settings);
  mix(&hash, &masking->marks, sizeof masking->marks);
  mix(&hash, &options->domain, sizeof options->domain);
  mix(&hash, options->boundary, sizeof options->boundary);
  for (const paraconv_port *port = plan->ports;
       port < plan->ports + plan->input_count + plan->output_count; port++) {
    mix(&hash, port->name, strlen(port->name));
    mix(&hash, (const int64_t[]){port->type, port->components}, 2 * sizeof(int64_t));
  }
  for (int i = 0; i < plan->constants.weight_count; i++) {
    const pc_weights *weights = &plan->constants.weights[i];
    mix(&hash, weights->stencil.taps, sizeof weights->stencil.taps);
    for (int axis = 0; axis < 3; axis++)
      mix(&hash, &weights->cutoff.axes[axis].kept, sizeof(int64_t));
  }
  mix(&hash, plan->constants.bytes, (size_t)plan->constants.size);
  return hash;
}
