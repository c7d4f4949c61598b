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

}  // namespace ordq::methods
