#pragma once

#include "quantify/method.hpp"

namespace ordq::methods {

Method cc();
Method pcc();
Method acc();
Method pacc();
Method sld();
Method oqt();
Method arc();
Method ibu();
Method run();
Method o_acc();
Method o_pacc();
Method o_sld();
Method hdy();
Method pdfy();
Method edy();
Method edx();
Method hdx();
Method dys();
Method smm();
Method t50();
Method max();
Method x();
Method ms();
Method ms2();
Method kdey_ml();
Method kdey_hd();
Method kdey_cs();
Method sld_ts();
Method sld_bcts();
Method sld_nbvs();
Method sld_vs();
Method o_hdy();
Method o_edy();
Method o_kdey();
Method custom();
Method bayes();

}  // namespace ordq::methods
