/* What the collective calls share. */
#ifndef PARACONV_TRANSPORT_H
#define PARACONV_TRANSPORT_H

#include "base/status.h"
#include "paraconv_exchange.h"

/* Returns from the calling function, on all ranks, unless `call` gives PARACONV_OK on all. */
#define PC_TRY_TOGETHER(transport, call) \
  do { \
    const paraconv_status own_ = (call), all_ = paraconv_agree(transport, own_, -1, error); \
    if (all_ != PARACONV_OK || own_ != PARACONV_OK) \
      return all_ != PARACONV_OK ? all_ : own_; \
  } while (0)

paraconv_status pc_check_transport(const paraconv_transport *transport, paraconv_error *error);

/* The status of what a transport's call returned. */
paraconv_status pc_transport_status(int returned, paraconv_error *error);

paraconv_status pc_minimum(const paraconv_transport *transport, int64_t *values, int32_t count,
                           paraconv_error *error);

/* Adds a transfer, and gives its buffer: to fill if it is from this rank. */
paraconv_status pc_halos_reserve(paraconv_halos *halos, const paraconv_transfer *transfer,
                                 paraconv_type type, int64_t components, paraconv_view *buffer,
                                 paraconv_error *error);

#endif
