"""Random C expressions that have one right value on every machine."""
import math
import struct

INTEGERS = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"]
REALS = ["f16", "f32", "f64"]
TYPES = INTEGERS + REALS
COMMON_TYPES = TYPES + ["u32", "i32", "f32", "f32"]
VECTORS = {"u8": 4, "u16": 2, "i16": 2, "u32": 4, "f16": 2, "f32": 2}
# The input holds this many numbers of each type in turn, in 8 bytes' room for each.
INPUTS = 256

# LLVM 22 miscompiles three that are left out: a 64-bit product of 24-bit numbers, the leading zeros of 8 or
# 16 bits, and bswap64 at -O0 on gfx11.
INTEGER_FORMS = [
    "{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} & {b}", "{a} | {b}", "{a} ^ {b}", "~{a}", "-{a}",
    "{a} * {b} + {c}", "{a} + {b} + {c}", "~({a} ^ {b})", "{a} & ~{b}", "{a} & {b} | ~{a} & {c}",
    "({U}){a} << ({b} & {top})", "{a} >> ({b} & {top})", "(({U}){a} << {shift}) + {b}",
    "{a} >> {shift} & 31", "({T})(({U}){a} << {shift}) >> {shift}",
    "((u32){a} & 0xffffff) * ((u32){b} & 0xffffff)",
    "{b} == 0 || {b} == -1 ? {a} : {a} / {b}", "{b} == 0 || {b} == -1 ? {a} : {a} % {b}",
    "{a} / 7", "{a} % 10",
    "{a} < {b} ? {a} : {b}", "{a} > {b} ? {a} : {b}", "{a} > {b} ? {a} - {b} : {b} - {a}",
    "{a} < 0 ? -{a} : {a}", "{a} < 3 ? 3 : {a} > 100 ? 100 : {a}",
    "({W}){a} * {b} >> {bits}", "({W}){a} * {b} + {c} >> 7",
    "__builtin_popcountl(({U}){a})", "{a} ? __builtin_clzg(({U}){a} + 0u) : -1",
    "{a} ? __builtin_ctzg(({U}){a}) : -1", "__builtin_bitreverse{bits}({a})",
    "__builtin_rotateleft{bits}({a}, {b})", "__builtin_bswap32({a})",
    "__builtin_add_overflow({a}, {b}, &{c}) + {c}", "__builtin_sub_overflow({a}, {b}, &{c}) + {c}",
    "__builtin_mul_overflow({a}, {b}, &{c})",
    "__builtin_elementwise_add_sat({a}, {b})", "__builtin_elementwise_sub_sat({a}, {b})",
]
# Adding 0 settles the sign of a zero, which min and max leave open.
REAL_FORMS = [
    "{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} / {b}", "1 / {a}", "-{a} * {b}", "{a} * {b} + {c}",
    "__builtin_fma{f}({a}, {b}, {c})", "__builtin_fma{f}(-{a}, ({T})3.25, {c})",
    "__builtin_fabs{f}({a}) + {b}", "__builtin_sqrt{f}(__builtin_fabs{f}({a}))",
    "__builtin_floor{f}({a})", "__builtin_ceil{f}({a})", "__builtin_trunc{f}({a})",
    "__builtin_rint{f}({a})", "__builtin_round{f}({a})",
    "__builtin_fmin{f}({a}, {b}) + 0", "__builtin_fmax{f}({a}, {b}) + 0",
    "__builtin_fmax{f}(__builtin_fmax{f}({a}, {b}), {c}) + 0",
    "__builtin_fmin{f}(__builtin_fmax{f}({a}, 0), 1) + 0",
    "{b} == {b} ? __builtin_copysign{f}({a}, {b}) : {c}", "__builtin_ldexp{f}({a}, {shift} - 8)",
    "IN_BF16((f32){a}, +, (f32){b})", "IN_BF16((f32){a}, *, (f32){b})",
]
COMPARISONS = ["<", "<=", "==", "!=", ">=", ">"]
CLASSES = ["isnan", "isinf", "isnormal", "isfinite"]


def bits(type_):
    return int(type_[1:])


def packed(type_, value):
    if type_ in REALS:
        return struct.pack({16: "e", 32: "f", 64: "d"}[bits(type_)], value)
    return (value % 2 ** bits(type_)).to_bytes(bits(type_) // 8, "little")


def number(random, type_):
    """Small numbers, the type's edges, and any."""
    if type_ in INTEGERS:
        edge = 2 ** random.choice([0, bits(type_) - 1, random.randrange(bits(type_))])
        return random.choice([random.randint(-16, 64), edge - random.randint(0, 1)]
                             + 2 * [random.getrandbits(random.randint(1, bits(type_)))])
    least, most = {16: (-24, 15), 32: (-149, 127), 64: (-1074, 1023)}[bits(type_)]
    edge = random.choice([0.0, math.inf, math.nan, 2.0 ** least, 2.0 ** most])
    far = math.ldexp(random.uniform(1, 1.99), random.randint(least, most))
    size = random.choice([edge, far, random.randint(0, 16) / 2] + 5 * [random.uniform(0, 100)])
    return random.choice([size, -size])


def make_input(random):
    return b"".join(b"".join(packed(type_, number(random, type_)) for _ in range(INPUTS)).ljust(8 * INPUTS)
                    for type_ in TYPES)


def load(type_, index):
    return f"((const {type_}*)(in + {TYPES.index(type_) * 8 * INPUTS}))[(u32)({index}) % {INPUTS}]"


def as_bits(type_, value):
    return f"bits_{type_}({value})" if type_ in REALS else f"(u64)({value})"


class Expressions:
    """Draws on `variables`, a list of names for each type."""

    def __init__(self, random, variables):
        self.random = random
        self.variables = variables

    def of(self, type_, depth=2):
        if depth == 0:
            return self.leaf(type_)
        make = self.random.choice(
            5 * [self.operation] + 2 * [self.conversion] + [self.choice, self.vector, self.lookup])
        return f"({type_})({make(type_, depth - 1)})"

    def condition(self, depth=1):
        type_ = self.random.choice(COMMON_TYPES)
        first, second = self.of(type_, depth), self.leaf(type_)
        comparison = f"{first} {self.random.choice(COMPARISONS)} {second}"
        forms = [comparison, f"!({comparison})", f"{self.of('u32', depth)} & 1"]
        if type_ in REALS:
            forms.append(f"!!__builtin_{self.random.choice(CLASSES)}({first})")
        if depth > 0:
            forms.append(f"({comparison}) {self.random.choice(['&&', '||', '^'])} {self.condition(0)}")
        return f"({self.random.choice(forms)})"

    def leaf(self, type_):
        if self.random.random() < 0.8:
            return self.random.choice(self.variables[type_])
        code = int.from_bytes(packed(type_, number(self.random, type_)), "little")
        return f"__builtin_bit_cast({type_}, (u{bits(type_)}){code:#x}ul)"

    def named(self, type_, depth, form):
        """Evaluates each operand of the form once."""
        names = {letter: f"{letter}{depth}" for letter in "abc"}
        operands = [f"{name} = {self.of(type_, self.random.randint(0, depth))}"
                    for letter, name in names.items() if "{" + letter + "}" in form]
        width = bits(type_)
        wide = f"{type_[0]}64" if width < 64 else "__int128" if type_ == "i64" else "unsigned __int128"
        body = form.format(T=type_, U=f"u{width}", W=wide, bits=width, top=width - 1,
                           shift=self.random.randrange(width), f={16: "f16", 32: "f"}.get(width, ""), **names)
        return f"({{ {type_} {', '.join(operands)}; {body}; }})"

    def operation(self, type_, depth):
        return self.named(type_, depth, self.random.choice(REAL_FORMS if type_ in REALS else INTEGER_FORMS))

    def conversion(self, type_, depth):
        source = self.random.choice(TYPES + REALS)
        if source in REALS and type_ in INTEGERS:
            signed = type_[0] == "i"
            limit = f"0x1p{bits(type_) - signed}"
            least = "-" + limit if signed else "-1"
            return self.named(source, depth, f"{{a}} > {least} && {{a}} < {limit} ? ({type_}){{a}} : 0")
        return self.of(source, depth)

    def choice(self, type_, depth):
        return f"{self.condition(depth)} ? {self.of(type_, depth)} : {self.leaf(type_)}"

    def lookup(self, type_, depth):
        return load(type_, self.of("u32", depth))

    def vector(self, type_, depth):
        if type_ not in VECTORS:
            return self.operation(type_, depth)
        count = VECTORS[type_]
        vector = f"{type_}x{count}"

        def swizzle():
            return "".join(self.random.choices("xyzw"[:count], k=count))

        a, b, c = (f"({vector}){{{', '.join(self.leaf(type_) for _ in range(count))}}}.{swizzle()}"
                   for _ in range(3))
        forms = [f"{a} + {b}", f"{a} - {b}", f"{a} * {b} + {c}"]
        if type_ in REALS:
            forms += [f"__builtin_elementwise_fma({a}, -{b}, {c})", f"-{a} * {b}"]
        else:
            forms += [f"{a} >> ({b} & 7)", f"{a} << ({b} & 7)"]
            forms += [f"__builtin_elementwise_{name}({a}, {b})"
                      for name in ("min", "max", "add_sat", "sub_sat")]
        name = f"v{depth}"
        return (f"({{ {vector} {name} = {self.random.choice(forms)};"
                f" {name}.x - {name}[{self.leaf('u32')} % {count}] * {name}.y; }})")
