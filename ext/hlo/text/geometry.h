// The attributes that describe how an op walks its arrays. Each prints nothing if it is not set.
#pragma once

#include "hlo/module.h"

void hlo_print_window(Buffer *out, const Hlo__Window *window);
void hlo_print_dimension_labels(Buffer *out, const Hlo__ConvolutionDimensions *dimensions);
void hlo_print_slice(Buffer *out, const Hlo__Instruction *slice);
void hlo_print_padding(Buffer *out, const Hlo__Padding *padding);
