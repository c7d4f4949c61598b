#pragma once

#include "quantify/method.hpp"

// The function behind each method, in the order of `ordq methods`.
#define ORDQ_METHODS(METHOD) \
  METHOD(cc)                 \
  METHOD(pcc)                \
  METHOD(acc)                \
  METHOD(pacc)               \
  METHOD(acc_qp)             \
  METHOD(pacc_qp)            \
  METHOD(sld)                \
  METHOD(oqt)                \
  METHOD(arc)                \
  METHOD(ibu)                \
  METHOD(run)                \
  METHOD(o_acc)              \
  METHOD(o_pacc)             \
  METHOD(o_sld)              \
  METHOD(hdy)                \
  METHOD(pdfy)               \
  METHOD(edy)                \
  METHOD(edx)                \
  METHOD(hdx)                \
  METHOD(dys)                \
  METHOD(smm)                \
  METHOD(t50)                \
  METHOD(max)                \
  METHOD(x)                  \
  METHOD(ms)                 \
  METHOD(ms2)                \
  METHOD(kdey_ml)            \
  METHOD(kdey_hd)            \
  METHOD(kdey_cs)            \
  METHOD(sld_ts)             \
  METHOD(sld_bcts)           \
  METHOD(sld_nbvs)           \
  METHOD(sld_vs)             \
  METHOD(o_hdy)              \
  METHOD(o_edy)              \
  METHOD(o_kdey)             \
  METHOD(custom)             \
  METHOD(bayes)              \
  METHOD(smooth)

namespace ordq::methods {

#define ORDQ_DECLARE(function) Method function();
ORDQ_METHODS(ORDQ_DECLARE)
#undef ORDQ_DECLARE

}  // namespace ordq::methods
