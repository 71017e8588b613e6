/* The arithmetic of the networks. In bf16 only the operands of the hidden layers' products are rounded; all else is
 * as in fp32. */
#pragma once

typedef enum { PRECISION_FP32, PRECISION_BF16, PRECISION_FP64, PRECISION_AUTO /* a setting only */ } Precision;
