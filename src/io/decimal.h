/* Numbers as people write them in tables. */
#pragma once

typedef enum { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA } Decimal;
