/* The convolution of a masked field: weigh, filter the products and the weights, divide. */
#include "program/masked.h"

enum { VALUE, WEIGHT, ABSENT };
enum { PRODUCT, SHARE };

PC_MAP(pc_weigh_map, pc_masking, (1, 1, 1), (1, 1)) {
  const double weight = in[WEIGHT][0];
  const bool absent = in[ABSENT][0] != 0, missing = isnan(in[VALUE][0]) | isnan(weight);
  const bool dropped = pc_drops_out(settings, absent, missing);
  const bool silent = pc_is_silent(settings, dropped, missing, weight);
  out[PRODUCT][0] = silent ? 0 : absent | missing ? NAN : weight * in[VALUE][0];
  out[SHARE][0] = dropped ? 0 : weight;
  return missing & !absent & !silent ? PC_FOUND_NAN : 0;
}

typedef struct division {
  double scale;
  double most;  /* that a finite sum gives */
  double empty; /* the result where nothing has weight */
  bool keep_holes;
} division;

enum { SUM, DENOMINATOR, OWN_VALUE, OWN_WEIGHT, OWN_STORED, BLANKED };
enum { RESULT, RESIDUAL };

PC_MAP(pc_divide_map, division, (1, 1, 1, 1, 1, 1), (1, 1)) {
  const double input = isnan(in[OWN_WEIGHT][0]) ? NAN : in[OWN_VALUE][0];
  const double ratio = pc_ratio(in[SUM][0], in[DENOMINATOR][0]) * settings->scale;
  const double mean =
      in[DENOMINATOR][0] == 0 ? settings->empty : PC_SATURATE(ratio, in[SUM][0], settings->most);
  const double result = settings->keep_holes & isnan(input) ? NAN : mean;
  const bool blanked = in[BLANKED][0] != 0;
  out[RESULT][0] = blanked ? in[OWN_STORED][0] : result;
  out[RESIDUAL][0] = blanked ? 0 : input - result;
  return 0;
}

#ifndef __CUDACC__
#include "program/ratio.h"

#include <string.h>

void pc_add_weighing(pc_builder *builder, const pc_masked *input, paraconv_type type,
                     pc_id *products, pc_id *shares) {
  const int64_t components = builder->options->components;
  *products = pc_temporary(builder, type, components);
  *shares = pc_temporary(builder, type, pc_count_shares(builder->program, input, components));
  PC_ADD_MAP(
      builder, pc_weigh_map, builder->program->masking,
      .reads = {{input->value, PC_VALUE}, {input->weight, PC_FACTOR}, {input->blank, PC_ABSENT}},
      .writes = {*products, *shares});
}

paraconv_status pc_add_masked_filter(pc_builder *builder, const pc_masked *input, pc_id result,
                                     pc_id residual) {
  if (builder->mesh)
    return pc_add_mesh_filter(builder, input, result, residual), PARACONV_OK;
  const pc_masking masking = builder->program->masking;
  pc_weights *weights = input->weights;
  const bool divides = pc_has_denominator(builder->program, input);
  const bool is_mean = weights->stencil.can_renormalize && fabs(weights->stencil.sum - 1) < 1e-6;
  weights->halved =
      is_mean && !weights->cutoff.is_set && builder->options->input_type == weights->type;
  PC_TRY(pc_allow_thinning(builder, weights));
  const pc_masked read = pc_extended(builder, input);
  pc_id products = read.value, shares = 0;
  if (!pc_is_plain(builder->program, input))
    pc_add_weighing(builder, &read, weights->type, &products, &shares);
  /* An FFT's error follows the tile's largest value, which a ratio would magnify. Only
   * pc_fuse_ratio makes up for that. */
  const pc_id sums = pc_add_filter(builder, weights, products, divides);
  pc_id denominator = divides ? pc_add_filter(builder, weights, shares, true) : 0;
  PC_TRY(pc_drop_cancelled(builder, input, shares, denominator, (pc_id *[]){&denominator}, 1));
  const bool has_alpha = builder->program->fields[input->weight].components > 1;
  const division settings = {divides && !input->weight ? weights->stencil.sum : 1,
                             weights->halved ? pc_largest(weights->type) : INFINITY,
                             has_alpha ? 0 : NAN, masking.keep_holes};
  const unsigned own = masking.keep_holes ? 0 : 1 << RESIDUAL;
  PC_ADD_MAP(builder, pc_divide_map, settings,
             .reads = {{sums},
                       {denominator, PC_FACTOR},
                       {input->value, PC_VALUE, own},
                       {input->weight, PC_FACTOR, own},
                       {input->blank ? input->value : 0},
                       {input->blank, PC_ABSENT}},
             .writes = {result, residual}, .copies = !divides && !input->blank);
  return PARACONV_OK;
}

bool pc_is_masked_filter(pc_program *program, const pc_step *step) {
  const pc_step *weigh = pc_writer_of(program, step->reads[0].field);
  /* Only the map can tell that a marker spreads. */
  return weigh && weigh->map == &pc_weigh_map && weigh->writes[PRODUCT] == step->reads[0].field &&
         weigh->writes[SHARE] && !weigh->reads[WEIGHT].field && !weigh->reads[ABSENT].field &&
         program->fields[weigh->reads[VALUE].field].role == PC_INPUT &&
         !step->weights->stencil.has_negative && !step->reads[PC_RATIO_SHARES].field &&
         (program->masking.drop_nan || !pc_any_marks(&program->masking.marks));
}

bool pc_is_weighted_filter(pc_program *program, const pc_step *step) {
  const pc_step *weigh = pc_writer_of(program, step->reads[0].field);
  return weigh && weigh->map == &pc_weigh_map && weigh->writes[PRODUCT] == step->reads[0].field &&
         program->fields[weigh->reads[WEIGHT].field].role == PC_INPUT &&
         program->fields[weigh->reads[VALUE].field].role == PC_INPUT &&
         !weigh->reads[ABSENT].field && !step->weights->stencil.has_negative;
}

/* The four steps stand together, as pc_add_masked_filter left them. */
pc_step *pc_fuse_masked_filter(pc_program *program, pc_step *step) {
  pc_step *weigh = step - 1, *divide = step + 2;
  step->reads[0].field = weigh->reads[VALUE].field;
  step->reads[1].field = weigh->reads[WEIGHT].field;
  step->method.masks = true;
  divide->reads[DENOMINATOR].field = 0;
  divide->copies = true;
  memcpy(divide->settings, &(const division){1, INFINITY, NAN, false}, sizeof(division));
  pc_remove_step(program, step + 1);
  pc_remove_step(program, weigh);
  return weigh;
}

bool pc_starts_ratio(const pc_program *program, const pc_step *step) {
  return step > program->steps && step[-1].map == &pc_weigh_map && step[-1].writes[SHARE] &&
         !step->weights->stencil.has_negative;
}

void pc_fuse_ratio(pc_program *program, pc_step *step) {
  step[-1].pads = 7;
  step->reads[PC_RATIO_SHARES] = step[1].reads[0];
  step->writes[PC_RATIO_TOTALS] = step[1].writes[0];
  pc_remove_step(program, step + 1);
}

bool pc_replaces_dropped(const pc_program *program, const pc_step *step) {
  return !step[-1].reads[WEIGHT].field &&
         (program->masking.keep_holes || !program->masking.drop_nan);
}

bool pc_only_stores(pc_program *program, const pc_step *step) {
  const pc_step *next = step + 1;
  const bool *rescales = step->weights->rescales;
  return next < program->steps + program->step_count && next->map == &pc_divide_map &&
         next->copies && next->writes[RESULT] && step->weights->stencil.terms <= 1 &&
         !step->weights->stencil.thinning.step && !(rescales[0] || rescales[1] || rescales[2]) &&
         step->reads[0].field == program->surveyed;
}

void pc_fuse_store(pc_program *program, pc_step *step) {
  step->writes[RESULT] = step[1].writes[RESULT];
  step->writes[RESIDUAL] = step[1].writes[RESIDUAL];
  pc_remove_step(program, step + 1);
}

#endif
