"""Random kernels. Each statement saves what it made in a row of the output, so a wrong number names it."""
from expressions import COMMON_TYPES, INTEGERS, TYPES, Expressions, as_bits, load

# Not a whole number of waves of 64.
ITEMS = 96
GROUPS = 2
ROW = ITEMS * GROUPS
ARRAY = 12
ATOMICS = ["add", "sub", "and", "or", "xor", "min", "max"]

# A built-in function of x, and the work-item whose x it gives. The last wave has only 32 lanes.
LANE_MOVES = [
    ("ds_bpermute((LANE & 32 | n % 32) * 4, x)", "item & ~31 | n % 32"),
    ("ds_swizzle(x, 0x1f | {c} << 10)", "item ^ {c}"),
    ("readlane(x, {c})", "item - LANE + {c}"),
    ("readfirstlane(x)", "item - LANE"),
    ("update_dpp(x, x, {c} * 7, 15, 15, 0)", "item & ~3 | {c} * 7 >> item % 4 * 2 & 3"),
    ("update_dpp(x, x, 0x101 + {c} % 15, 15, 15, 0)",
     "item % 16 + {c} % 15 < 15 ? item + 1 + {c} % 15 : item"),
    ("update_dpp(x, x, 0x111 + {c} % 15, 15, 15, 0)", "item % 16 > {c} % 15 ? item - 1 - {c} % 15 : item"),
    ("update_dpp(x, x, 0x121 + {c} % 15, 15, 15, 1)", "item & ~15 | item - 1 - {c} % 15 & 15"),
    ("update_dpp(x, x, 0x140, 15, 5, 0)", "item & 4 ? item : item ^ 15"),
    ("update_dpp(x, x, 0x141, 5, 15, 0)", "item & 16 ? item : item ^ 7"),
]
# With the error that the GPU's approximation may have.
TRANSCENDENTALS = [
    *((f"__builtin_{name}f(x)", 1e-5) for name in ["exp2", "exp", "log2", "log", "sin", "cos"]),
    ("__builtin_exp2f16(x)", 2e-3), ("__builtin_log2f16(x)", 2e-3), ("RECIPROCAL_ROOT(x)", 1e-6)]


class Kernel:
    def __init__(self, random, name, statements):
        self.random = random
        self.name = name
        self.rows = []  # the statement that fills each
        self.tolerances = {}  # of the rows that hold approximations
        self.functions = []
        # Those that all work-items of a group share are for the scalar unit.
        self.common = Expressions(random, {type_: [f"{type_}_s", f"{type_}_t"] for type_ in TYPES})
        self.own = Expressions(random, {type_: [f"{type_}_{end}" for end in "xyzs"] for type_ in TYPES})
        lines = ["const u32 item = ITEM, group = GROUP, id = group * ITEMS + item;"]
        for type_ in TYPES:
            values = [f"{type_}_{end} = {load(type_, f'{start} + {random.randrange(999)}')}"
                      for end, start in zip("stxyz", ["group", "group", "id", "id * 3", "id * 5"])]
            lines.append(f"{type_} {', '.join(values)};")
        self.array_type = random.choice(TYPES)
        lines += [f"{self.array_type} array[{ARRAY}];",
                  f"for (u32 i = 0; i < {ARRAY}; ++i) array[i] = {load(self.array_type, 'id + i')};"]
        lines += [self.statement(2, converged=True) for _ in range(statements)]
        body = "\n".join(lines)
        self.source = "".join(self.functions) + f"KERNEL void {name}(const u8* in, u64* out) {{\n{body}\n}}\n"

    def statement(self, depth, converged):
        kinds = 6 * [self.assignment] + [self.private_array, self.call, self.global_atomic, self.narrow_store,
                                         self.transcendental]
        if converged:
            kinds += 3 * [self.common_assignment] + [self.exchange, self.shared_atomic]
            kinds += 2 * [self.lane_move] + [self.vote]
        if depth > 0 and self.random.random() < 0.2:
            return self.random.choice([self.branch, self.loop, self.switch])(depth - 1, converged)
        return self.random.choice(kinds)()

    def block(self, depth, converged):
        statements = [self.statement(depth, converged) for _ in range(self.random.randint(1, 3))]
        return "\n".join(["{", *statements, "}"])

    def new_row(self, text):
        self.rows.append(text)
        return f"out + {(len(self.rows) - 1) * ROW}"

    def saved(self, type_, value, ends="xyz", before=""):
        variable = f"{type_}_{self.random.choice(ends)}"
        text = f"{before}{variable} = {value};"
        return f"{text} ({self.new_row(text)})[id] += {as_bits(type_, variable)};"

    def assignment(self):
        type_ = self.random.choice(COMMON_TYPES)
        return self.saved(type_, self.own.of(type_))

    def common_assignment(self):
        type_ = self.random.choice(COMMON_TYPES)
        return self.saved(type_, self.common.of(type_), "st")

    def narrow_store(self):
        type_ = self.random.choice(INTEGERS)
        value = self.own.of(type_, 1)
        return f"(({type_}*)({self.new_row(value)}))[id] = {value};"

    def transcendental(self):
        function, tolerance = self.random.choice(TRANSCENDENTALS)
        text = f"{{ f32 x = {self.own.of('u8', 1)} / 32.f + .25f; f64 y = {function};"
        self.tolerances[len(self.rows)] = tolerance
        return f"{text} ({self.new_row(text)})[id] = bits_f64(y); }}"

    def lane_move(self):
        constant = self.random.randrange(32)
        function, source = (text.format(c=constant) for text in self.random.choice(LANE_MOVES))
        operands = f"u32 x = {self.own.of('u32', 1)}, n = {self.own.leaf('u32')}; "
        value = f"MOVE(__builtin_amdgcn_{function}, x, {source}) {self.random.choice('+^&')} n"
        return f"{{ {self.saved('u32', value, before=operands)} }}"

    def vote(self):
        return self.saved("u64", f"{self.random.choice(['ballot', 'votes_below'])}(!!{self.own.condition()})")

    def private_array(self):
        source = self.random.choice([self.own, self.common])
        store = f"array[{source.of('u32', 1)} % {ARRAY}] = {self.own.of(self.array_type, 1)}; "
        return self.saved(self.array_type, f"array[{source.of('u32', 1)} % {ARRAY}]", before=store)

    def exchange(self):
        type_ = self.random.choice(TYPES)
        store = (f"SHARED {type_} lds[2 * ITEMS]; lds[2 * item] = {self.own.of(type_, 1)};"
                 f" lds[2 * item + 1] = {self.own.leaf(type_)}; BARRIER();"
                 f" u32 other = {self.own.of('u32', 1)} % ITEMS; ")
        value = f"lds[other] - lds[other + {self.random.randint(1, ITEMS)}]"
        return f"{{ {self.saved(type_, value, before=store)} BARRIER(); }}"

    def atomic(self, cells):
        """An update of one of four cells, whose outcome does not depend on the order of the work-items."""
        cell = f"{cells} + {self.random.choice([self.own, self.common]).leaf('u32')} % 4"
        type_ = self.random.choice(["u32", "i32", "u64", "i64", "f32", "f64"])
        if type_ == "u32" and self.random.random() < 0.5:
            return f"multiply_atomically((u32*)({cell}), {self.own.of('u32', 1)} | 1);"
        if type_ not in INTEGERS:
            return f"ATOMIC(add, ({type_}*)({cell}), {self.own.of('u8', 1)});"
        return f"ATOMIC({self.random.choice(ATOMICS)}, ({type_}*)({cell}), {self.own.of(type_, 1)});"

    def global_atomic(self):
        update = self.atomic(f"out + {len(self.rows) * ROW}")
        self.new_row(update)
        type_ = self.random.choice(["u32", "i32", "u64"])
        cell = f"({type_}*)({self.new_row('the cell of the next row')} + id)"
        value = f"ATOMIC({self.random.choice(ATOMICS)}, {cell}, {self.own.leaf(type_)})"
        return f"{update} {self.saved(type_, value)}"

    def shared_atomic(self):
        update = (f"SHARED u64 cells[4]; if (item < 4) cells[item] = 0x4330000045000000 + item; BARRIER();"
                  f" {self.atomic('(u64*)cells')} BARRIER(); ")
        return f"{{ {self.saved('u64', 'cells[item % 4]', before=update)} BARRIER(); }}"

    def function(self, type_):
        """A new one, which may call itself, and changes a variable of its caller."""
        name = f"{self.name}_function_{len(self.functions)}"
        inner = Expressions(self.random, {other: [load(other, "depth + *cell")] for other in TYPES}
                            | {type_: ["x", "y"]})
        recursion = f"if (depth > 0) y = {name}(in, {inner.of(type_, 1)}, x, depth - 1, cell);"
        self.functions.append(
            f"FUNCTION {type_} {name}(const u8* in, {type_} x, {type_} y, u32 depth, u32* cell) {{\n"
            f"{self.random.choice([recursion, ''])}\n*cell += {inner.of('u32', 1)};\n"
            f"return {inner.of(type_)};\n}}\n")
        return name

    def call(self):
        type_ = self.random.choice(COMMON_TYPES)
        callee = self.function(type_)
        if self.random.random() < 0.3:
            callee = f"({self.own.condition(0)} ? {callee} : {self.function(type_)})"
        x, y, depth = (self.own.leaf(each) for each in (type_, type_, "u32"))
        value = f"{callee}(in, {x}, {y}, {depth} % 4, &cell)"
        return f"{{ u32 cell = u32_x; {self.saved(type_, value)} u32_y ^= cell; }}"

    def steering(self, converged):
        """What decides a jump, and whether the work-items then stay together."""
        common = self.random.random() < 0.4
        return (self.common if common else self.own), converged and common

    def branch(self, depth, converged):
        source, converged = self.steering(converged)
        return f"if {source.condition()} {self.block(depth, converged)} else {self.block(depth, converged)}"

    def loop(self, depth, converged):
        source, converged = self.steering(converged)
        return (f"for (u32 left{depth} = {source.of('u32', 1)} % 5; left{depth} > 0; --left{depth}) {{\n"
                f"{self.block(depth, converged)}\n"
                f"if {source.condition()} {self.random.choice(['break', 'continue'])};\n"
                f"{self.statement(0, converged)}\n}}")

    def switch(self, depth, converged):
        source, converged = self.steering(converged)
        cases = "".join(f"case {case}: {{ {self.statement(depth, converged)} }}"
                        f" {self.random.choice(['break;', ''])}\n"
                        for case in self.random.sample(range(5), 3))
        return f"switch ({source.of('u32', 1)} % 5) {{\n{cases}}}"
