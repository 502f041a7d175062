"""Your own steps, fused into a plan's first or last pass.

>>> plan = ringlet.plan_transform(
...     "rfft", frames, axes=-1, load=lambda x: x * window, store=lambda x: 20 * np.log10(abs(x))
... )

A step runs while the job is planned, on an `Expr` that records what is done to it. It may use
numbers, arrays (which are copied, and broadcast as in NumPy), operators, the functions here and
NumPy's of the same names. It chooses between values with `where`, not `if`.
"""

import functools
import math
import numbers
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from . import _core
from ._frameworks import Array, Layout, framework_of
from ._types import floating, host_copy, layout_of

__all__ = [
    "Expr",
    "Step",
    "array",
    "conj",
    "cos",
    "exp",
    "floor",
    "imag",
    "index",
    "log",
    "log10",
    "maximum",
    "minimum",
    "norm",
    "real",
    "sin",
    "sqrt",
    "where",
]

Value: TypeAlias = Any
"""An `Expr`, a number or an array."""


def _node(value: Value) -> _core.Expr:
    if isinstance(value, Expr):
        return value._node
    if isinstance(value, numbers.Real):
        return _core.Expr.real(float(value))
    if isinstance(value, numbers.Complex):
        return _core.Expr.complex(complex(value))
    if value is None:
        raise TypeError("a step must give a value, but this one gave None")
    return _core.Expr.copied(host_copy(value))


def _unary(name: str, doc: str | None = None) -> Callable[[Value], "Expr"]:
    def apply(a: Value) -> "Expr":
        return Expr(_core.Expr.unary(name, _node(a)))

    apply.__name__, apply.__doc__ = name, doc
    return apply


def _binary(name: str, doc: str | None = None) -> Callable[[Value, Value], "Expr"]:
    def apply(a: Value, b: Value) -> "Expr":
        return Expr(_core.Expr.binary(name, _node(a), _node(b)))

    apply.__name__, apply.__doc__ = name, doc
    return apply


def _reflected(name: str) -> Callable[[Value, Value], "Expr"]:
    return lambda a, b: _binary(name)(b, a)


def _logical(name: str) -> Callable[[Value, Value], "Expr"]:
    """For `&` and `|`, of which a whole number would be expected to take bits."""

    def apply(a: Value, b: Value) -> "Expr":
        for value in a, b:
            if type(value) is int or "int" in str(getattr(value, "dtype", "")):
                raise TypeError(
                    "in a step, & and | join comparisons, and do not work on bits. "
                    "For a remainder, use i - n * floor(i / n)"
                )
        return _binary(name)(a, b)

    return apply


real = _unary("real", "The real part.")
imag = _unary("imag", "The imaginary part.")
conj = _unary("conjugate", "The complex conjugate.")
norm = _unary("norm", "The squared magnitude.")
exp = _unary("exp", "The exponential of a real or complex value.")
sqrt = _unary("sqrt", "The square root of a real value.")
log = _unary("log", "The natural logarithm of a real value.")
log10 = _unary("log10", "The decimal logarithm of a real value.")
sin = _unary("sin", "The sine of a real value.")
cos = _unary("cos", "The cosine of a real value.")
floor = _unary("floor", "A real value, rounded down.")
minimum = _binary("minimum", "The lesser of two real values.")
maximum = _binary("maximum", "The greater of two real values.")


def where(condition: Value, a: Value, b: Value) -> "Expr":
    """`a` where `condition` is not 0, else `b`. A NaN in the other does no harm."""
    return Expr(_core.Expr.where(_node(condition), _node(a), _node(b)))


def index(axis: int) -> "Expr":
    """The element's index along `axis`, from 0."""
    return Expr(_core.Expr.index(axis))


def array(name: str, like: Array | Layout) -> "Expr":
    """An element of an array such as `like`, which each call of the plan takes as `name`."""
    if name == "out":
        raise ValueError("a step's array cannot be named 'out', which is the result's name")
    if not isinstance(like, Layout):
        like = floating(framework_of(like).adopt(like))
    return Expr(_core.Expr.named(name, layout_of(like)))


def _varying_power(base: "Expr", exponent: "Expr") -> "Expr":
    """As in NumPy, a negative base has whole powers, and 0 ** 0 and 1 ** inf are 1."""
    equal, whole = _binary("equal"), floor(exponent.real)
    sign = where(equal(exponent, whole), 1 - 2 * (whole - 2 * floor(whole / 2)), math.nan)
    magnitude = exp(log(where(base < 0, -base, base)) * exponent)
    is_one = equal(exponent, 0) | equal(base, 1)
    return where(is_one, 1, where(base < 0, sign * magnitude, magnitude))


def _power(base: Value, exponent: Value) -> "Expr":
    if not isinstance(exponent, numbers.Real):
        return _varying_power(Expr(_node(base)), Expr(_node(exponent)))
    number = float(exponent)
    if number == 0.5:
        return sqrt(base)
    if not number.is_integer():
        return exp(log(base) * number)
    square, result = Expr(_node(base)), Expr(_node(1))
    for bit in reversed(f"{abs(int(number)):b}"):
        result, square = result * square if bit == "1" else result, square * square
    return result if number >= 0 else 1 / result


def _clip(a: Value, low: Value, high: Value) -> Value:
    a = a if low is None else maximum(a, low)
    return a if high is None else minimum(a, high)


_NUMPY_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{
        name: _unary(name)
        for name in "negative absolute conjugate real imag exp sqrt log log10 sin cos floor".split()
    },
    **{
        name: _binary(name)
        for name in (
            "add subtract multiply divide minimum maximum equal not_equal less less_equal greater "
            "greater_equal logical_and logical_or"
        ).split()
    },
    "logical_not": _unary("logical_not"),
    "bitwise_and": _logical("logical_and"),
    "bitwise_or": _logical("logical_or"),
    "true_divide": _binary("divide"),
    "square": functools.partial(_power, exponent=2),
    "power": _power,
    "where": where,
    "clip": _clip,
}


def _numpy_function(name: str, arguments: Any, options: dict[str, Any]) -> Value:
    if name not in _NUMPY_FUNCTIONS or options:
        raise TypeError(
            f"a step cannot use numpy.{name}{' with keywords' if options else ''}. "
            f"It can use {', '.join(sorted(_NUMPY_FUNCTIONS))}"
        )
    return _NUMPY_FUNCTIONS[name](*arguments)


class Expr:
    """A real or complex quantity with a value at each element.

    Comparisons give 1 or 0, and `&`, `|` and `~` are their and, or and not.
    """

    def __init__(self, node: _core.Expr) -> None:
        self._node = node

    __add__, __radd__ = _binary("add"), _reflected("add")
    __sub__, __rsub__ = _binary("subtract"), _reflected("subtract")
    __mul__, __rmul__ = _binary("multiply"), _reflected("multiply")
    __truediv__, __rtruediv__ = _binary("divide"), _reflected("divide")
    __and__ = __rand__ = _logical("logical_and")
    __or__ = __ror__ = _logical("logical_or")
    __lt__, __le__ = _binary("less"), _binary("less_equal")
    __gt__, __ge__ = _binary("greater"), _binary("greater_equal")
    __eq__ = _binary("equal")  # type: ignore[assignment]
    __ne__ = _binary("not_equal")  # type: ignore[assignment]
    __neg__, __abs__, __invert__ = _unary("negative"), _unary("absolute"), _unary("logical_not")
    __pow__ = _power
    conj = conjugate = _unary("conjugate", "The complex conjugate.")
    real = property(real)
    imag = property(imag)

    def __pos__(self) -> "Expr":
        return self

    def __rpow__(self, base: Value) -> "Expr":
        return _power(base, self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a step's value is not known while it is planned. In place of `if`, `and`, `or`, `min` "
            "and `max`, use ringlet.step.where, &, |, minimum and maximum"
        )

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Value, **options: Any) -> Value:
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        return _numpy_function(name, inputs, options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Value:
        return _numpy_function(function.__name__, inputs, options)


Step: TypeAlias = Callable[[Expr], Value]
"""From an element's value to its new one."""


def traced(step: Step | None) -> Callable[[_core.Expr], _core.Expr] | None:
    """A step as the library calls it."""
    if step is None:
        return None
    if not callable(step):
        raise TypeError(f"a step must be a function of one value, not {type(step).__name__}")
    return lambda node: _node(step(Expr(node)))
