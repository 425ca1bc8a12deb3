"""Compares texts without a branch on the result, since categories are compared in users' inner loops."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils


def emit_equality(context: Any, builder: Any, one: Any, other: Any) -> Any:
    """Equal constants share their bytes, and most others differ in their length or their first byte."""
    left, right = (context.make_helper(builder, types.unicode_type, each) for each in (one, other))
    is_as_long = builder.icmp_signed("==", left.length, right.length)
    is_as_wide = builder.icmp_signed("==", left.kind, right.kind)
    is_shared = builder.and_(is_as_wide, builder.icmp_unsigned("==", left.data, right.data))
    starts_alike = builder.icmp_unsigned("==", builder.load(left.data), builder.load(right.data))
    is_doubtful = builder.and_(builder.not_(is_shared), builder.or_(starts_alike, builder.not_(is_as_wide)))
    result = cgutils.alloca_once_value(builder, builder.and_(is_as_long, is_shared))
    is_empty = cgutils.is_null(builder, left.length)
    with cgutils.if_unlikely(builder, builder.and_(is_as_long, builder.or_(is_doubtful, is_empty))):
        function = context.typing_context.resolve_value_type(operator.eq)
        signature = function.get_call_type(context.typing_context, (types.unicode_type,) * 2, {})
        builder.store(context.get_function(function, signature)(builder, (one, other)), result)
    return builder.load(result)
