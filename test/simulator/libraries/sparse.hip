// rocSPARSE, beside dense arithmetic on the CPU.
#include <rocsparse/rocsparse.h>

#include <numeric>

#include "compare.h"

constexpr auto kPlain = rocsparse_operation_none;
constexpr auto kTransposed = rocsparse_operation_transpose;
constexpr auto kBase = rocsparse_index_base_zero;
constexpr auto kByRow = rocsparse_direction_row;
constexpr auto kAnalysis = rocsparse_analysis_policy_force;
constexpr auto kSolve = rocsparse_solve_policy_auto;
constexpr double kOne = 1, kZero = 0, kRounding = 1e-11;

rocsparse_handle handle;
rocsparse_mat_descr general;

// By columns, as the library has them.
template <typename T = double>
struct Dense {
  int rows, columns;
  std::vector<T> values = std::vector<T>(rows * columns);

  T& operator()(int row, int column) { return values[column * rows + row]; }
  T operator()(int row, int column) const { return values[column * rows + row]; }
};

template <typename Body>
void for_elements(int rows, int columns, Body body) {
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) body(row, column);
  }
}

// One element in `rarity` is not 0.
template <typename T = double>
Dense<T> matrix(int rows, int columns, int rarity = 1) {
  Dense<T> a{rows, columns, numbers<T>(rows * columns, 1, 9)};
  const std::vector<int> lots = numbers<int>(a.values.size(), 1, rarity);
  for (size_t i = 0; i < lots.size(); ++i) a.values[i] *= lots[i] == 1 ? 1 : 0;
  return a;
}

template <typename T>
Dense<T> operator*(const Dense<T>& a, const Dense<T>& b) {
  Dense<T> c{a.rows, b.columns};
  for_elements(c.rows, c.columns, [&](int row, int column) {
    for (int k = 0; k < a.columns; ++k) c(row, column) += a(row, k) * b(k, column);
  });
  return c;
}

template <typename T>
Dense<T> transposed(const Dense<T>& a) {
  Dense<T> t{a.columns, a.rows};
  for_elements(a.rows, a.columns, [&](int row, int column) { t(column, row) = a(row, column); });
  return t;
}

// Symmetric, with a diagonal so heavy that it needs no pivots.
Dense<> definite(int size) {
  Dense<> a = matrix(size, size, 12);
  for_elements(size, size,
               [&](int row, int column) { a(row, column) = row == column ? 10 * size : a(column, row); });
  return a;
}

Dense<> band(Dense<> a, int below, int above) {
  for_elements(a.rows, a.columns, [&](int row, int column) {
    if (row - column > below || column - row > above) a(row, column) = 0;
  });
  return a;
}

template <typename T = double>
struct Sparse {
  explicit Sparse(const Dense<T>& a) : m(a.rows), n(a.columns) {
    for_elements(m, n, [&](int row, int column) {
      if (a(row, column) != T{}) {
        rows.push_back(row);
        columns.push_back(column);
        values.push_back(a(row, column));
      }
      if (column == n - 1) starts.push_back(values.size());
    });
    nnz = values.size();
    gpu = {on_gpu(values), on_gpu(starts), on_gpu(columns)};
  }

  int m, n, nnz;
  std::vector<T> values;
  std::vector<int> starts{0}, rows, columns;
  struct {
    T* values;
    int *starts, *columns;
  } gpu;
};

// The arguments that stand for a matrix.
#define PATTERN(a) a.gpu.starts, a.gpu.columns
#define CSR(a) a.gpu.values, PATTERN(a)

// Room for one of the expected size, to be filled by the library.
Sparse<> blank(const Sparse<>& expected) {
  Sparse<> room = expected;
  room.gpu = {zeros<double>(room.nnz), zeros(room.m + 1), zeros(room.nnz)};
  return room;
}

void expect_matrix(const char* what, const Sparse<>& room) {
  require(on_host(room.gpu.starts, room.m + 1) == room.starts &&
              on_host(room.gpu.columns, room.nnz) == room.columns,
          what);
  expect(what, room.gpu.values, room.values, kRounding);
}

rocsparse_mat_info new_info() {
  rocsparse_mat_info info;
  SUCCEED(rocsparse_create_mat_info(&info));
  return info;
}

void vectors() {
  const Dense<> x = matrix(1, 3000, 3);
  const Sparse<> s(x);
  const Dense<> y = matrix(3000, 1);
  double* on_device = on_gpu(y.values);
  double dot = 0;
  SUCCEED(rocsparse_ddoti(handle, s.nnz, s.gpu.values, s.gpu.columns, on_device, &dot, kBase));
  expect("doti", std::vector{dot}, (x * y).values);

  std::vector<double> sum = y.values, gathered;
  for (const int i : s.columns) gathered.push_back(sum[i] += x.values[i]);
  SUCCEED(rocsparse_daxpyi(handle, s.nnz, &kOne, s.gpu.values, s.gpu.columns, on_device, kBase));
  expect("axpyi", on_device, sum);
  double* packed = zeros<double>(s.nnz);
  SUCCEED(rocsparse_dgthr(handle, s.nnz, on_device, packed, s.gpu.columns, kBase));
  expect("gthr", packed, gathered);
  double* spread = zeros<double>(s.n);
  SUCCEED(rocsparse_dsctr(handle, s.nnz, s.gpu.values, s.gpu.columns, spread, kBase));
  expect("sctr", spread, x.values);
}

// Calls multiply(x, y), which is to set y to a * x.
template <typename T, typename Multiply>
void expect_product(const char* what, const Dense<T>& a, int columns, Multiply multiply) {
  const Dense<T> x = matrix<T>(a.columns, columns);
  T* y = zeros<T>(a.rows * columns);
  require(multiply(on_gpu(x.values), y) == rocsparse_status_success, what);
  expect(what, y, (a * x).values);
}

// The library chooses its kernel by how full the rows are.
void times_vector() {
  for (const int rarity : {200, 40, 10, 2}) {
    const Dense<> a = matrix(300, 420, rarity);
    const Sparse<> s(a);
    const auto csrmv = [&](rocsparse_operation operation, rocsparse_mat_info info) {
      return [=, &s](double* x, double* y) {
        return rocsparse_dcsrmv(handle, operation, s.m, s.n, s.nnz, &kOne, general, CSR(s), info, x, &kZero,
                                y);
      };
    };
    expect_product("csrmv", a, 1, csrmv(kPlain, nullptr));
    expect_product("csrmv, transposed", transposed(a), 1, csrmv(kTransposed, nullptr));
    const rocsparse_mat_info info = new_info();
    SUCCEED(rocsparse_dcsrmv_analysis(handle, kPlain, s.m, s.n, s.nnz, general, CSR(s), info));
    expect_product("csrmv, adaptive", a, 1, csrmv(kPlain, info));
    expect_product("coomv", a, 1, [&](double* x, double* y) {
      return rocsparse_dcoomv(handle, kPlain, s.m, s.n, s.nnz, &kOne, general, s.gpu.values, on_gpu(s.rows),
                              s.gpu.columns, x, &kZero, y);
    });
    rocsparse_hyb_mat hybrid;
    SUCCEED(rocsparse_create_hyb_mat(&hybrid));
    SUCCEED(rocsparse_dcsr2hyb(handle, s.m, s.n, general, CSR(s), hybrid, 0, rocsparse_hyb_partition_auto));
    expect_product("csr2hyb and hybmv", a, 1, [&](double* x, double* y) {
      return rocsparse_dhybmv(handle, kPlain, &kOne, general, hybrid, x, &kZero, y);
    });
  }
}

void other_types() {
  const Dense<float> a = matrix<float>(200, 200, 8);
  const Sparse<float> s(a);
  const float one = 1, zero = 0;
  expect_product("scsrmv, transposed", transposed(a), 1, [&](float* x, float* y) {
    return rocsparse_scsrmv(handle, kTransposed, s.m, s.n, s.nnz, &one, general, CSR(s), nullptr, x, &zero,
                            y);
  });

  using Complex = std::complex<float>;
  Dense<Complex> b = matrix<Complex>(200, 200, 8);
  for (Complex& value : b.values) value *= Complex(2, -3);
  const Sparse<Complex> t(b);
  const auto theirs = [](Complex* values) { return reinterpret_cast<rocsparse_float_complex*>(values); };
  Complex factors[] = {1, 0};
  expect_product("ccsrmv", b, 1, [&](Complex* x, Complex* y) {
    return rocsparse_ccsrmv(handle, kPlain, t.m, t.n, t.nnz, theirs(factors), general, theirs(t.gpu.values),
                            PATTERN(t), nullptr, theirs(x), theirs(factors + 1), theirs(y));
  });
}

void blocks() {
  const Dense<> a = matrix(240, 240, 60);
  const Sparse<> s(a);
  for (const int size : {2, 3, 8, 16, 40}) {
    const int side = s.m / size;
    int* starts = zeros(side + 1);
    int count = 0;
    SUCCEED(
        rocsparse_csr2bsr_nnz(handle, kByRow, s.m, s.n, general, PATTERN(s), size, general, starts, &count));
    double* values = zeros<double>(count * size * size);
    int* columns = zeros(count);
    SUCCEED(rocsparse_dcsr2bsr(handle, kByRow, s.m, s.n, general, CSR(s), size, general, values, starts,
                               columns));
    expect_product("csr2bsr and bsrmv", a, 1, [&](double* x, double* y) {
      return rocsparse_dbsrmv(handle, kByRow, kPlain, side, side, count, &kOne, general, values, starts,
                              columns, size, x, &kZero, y);
    });
    expect_product("bsrmm", a, 5, [&](double* x, double* y) {
      return rocsparse_dbsrmm(handle, kByRow, kPlain, kPlain, side, 5, side, count, &kOne, general, values,
                              starts, columns, size, x, s.n, &kZero, y, s.m);
    });
  }
}

void times_matrix() {
  const Dense<> a = matrix(130, 150, 12);
  const Sparse<> s(a);
  expect_product("csrmm", a, 33, [&](double* x, double* y) {
    return rocsparse_dcsrmm(handle, kPlain, kPlain, s.m, 33, s.n, s.nnz, &kOne, general, CSR(s), x, s.n,
                            &kZero, y, s.m);
  });
  const Dense<> left = matrix(20, s.n);
  double* result = zeros<double>(20 * s.m);
  SUCCEED(rocsparse_dgemmi(handle, kPlain, kTransposed, 20, s.m, s.n, s.nnz, &kOne, on_gpu(left.values), 20,
                           general, CSR(s), &kZero, result, 20));
  expect("gemmi", result, (left * transposed(a)).values);

  Dense<> total = matrix(s.m, s.n, 9);
  const Sparse<> t(total);
  for_elements(s.m, s.n, [&](int row, int column) { total(row, column) += a(row, column); });
  const Sparse<> sum = blank(Sparse<>(total));
  int count = 0;
  SUCCEED(rocsparse_csrgeam_nnz(handle, s.m, s.n, general, s.nnz, PATTERN(s), general, t.nnz, PATTERN(t),
                                general, sum.gpu.starts, &count));
  SUCCEED(rocsparse_dcsrgeam(handle, s.m, s.n, &kOne, general, s.nnz, CSR(s), &kOne, general, t.nnz, CSR(t),
                             general, CSR(sum)));
  expect_matrix("csrgeam", sum);

  for (const int rarity : {100, 20}) {
    const Dense<> b = matrix(s.n, 400, rarity);
    const Sparse<> u(b);
    const Sparse<> product = blank(Sparse<>(a * b));
    const rocsparse_mat_info info = new_info();
    size_t bytes = 0;
    SUCCEED(rocsparse_dcsrgemm_buffer_size(handle, kPlain, kPlain, s.m, u.n, s.n, &kOne, general, s.nnz,
                                           PATTERN(s), general, u.nnz, PATTERN(u), nullptr, nullptr, 0,
                                           nullptr, nullptr, info, &bytes));
    char* buffer = zeros<char>(bytes);
    SUCCEED(rocsparse_csrgemm_nnz(handle, kPlain, kPlain, s.m, u.n, s.n, general, s.nnz, PATTERN(s), general,
                                  u.nnz, PATTERN(u), nullptr, 0, nullptr, nullptr, general,
                                  product.gpu.starts, &count, info, buffer));
    SUCCEED(rocsparse_dcsrgemm(handle, kPlain, kPlain, s.m, u.n, s.n, &kOne, general, s.nnz, CSR(s), general,
                               u.nnz, CSR(u), nullptr, nullptr, 0, nullptr, nullptr, nullptr, general,
                               CSR(product), info, buffer));
    expect_matrix("csrgemm", product);
  }
}

// Their workgroups wait for each other, row by row.
void triangles() {
  const Dense<> a = band(definite(200), 200, 0);
  const Sparse<> s(a);
  const Dense<> x = matrix(s.m, 1);
  double* solution = zeros<double>(s.m);
  rocsparse_mat_info info = new_info();
  size_t bytes = 0;
  SUCCEED(rocsparse_dcsrsv_buffer_size(handle, kPlain, s.m, s.nnz, general, CSR(s), info, &bytes));
  char* buffer = zeros<char>(bytes);
  SUCCEED(rocsparse_dcsrsv_analysis(handle, kPlain, s.m, s.nnz, general, CSR(s), info, kAnalysis, kSolve,
                                    buffer));
  SUCCEED(rocsparse_dcsrsv_solve(handle, kPlain, s.m, s.nnz, &kOne, general, CSR(s), info,
                                 on_gpu((a * x).values), solution, kSolve, buffer));
  expect("csrsv", solution, x.values, kRounding);

  const Dense<> many = matrix(s.m, 70);
  solution = on_gpu((a * many).values);
  info = new_info();
#define SYSTEM handle, kPlain, kPlain, s.m, 70, s.nnz, &kOne, general, CSR(s), solution, s.m, info
  SUCCEED(rocsparse_dcsrsm_buffer_size(SYSTEM, kSolve, &bytes));
  buffer = zeros<char>(bytes);
  SUCCEED(rocsparse_dcsrsm_analysis(SYSTEM, kAnalysis, kSolve, buffer));
  SUCCEED(rocsparse_dcsrsm_solve(SYSTEM, kSolve, buffer));
  expect("csrsm", solution, many.values, kRounding);
}

void factors() {
  const Dense<> a = definite(150);
  Dense<> lu = a;
  for_elements(a.rows, a.rows, [&](int row, int k) {
    if (k >= row || a(row, k) == 0) return;
    lu(row, k) /= lu(k, k);
    for (int column = k + 1; column < a.rows; ++column) {
      if (a(row, column) != 0) lu(row, column) -= lu(row, k) * lu(k, column);
    }
  });
  // The factors of a symmetric matrix differ only by their diagonal.
  Dense<> cholesky = a;
  for_elements(a.rows, a.rows, [&](int row, int column) {
    if (column <= row) cholesky(row, column) = lu(column, row) / std::sqrt(lu(column, column));
  });

  const auto factorise = [&](const char* what, const Dense<>& expected, auto measure, auto analyse,
                             auto run) {
    const Sparse<> s(a);
    const rocsparse_mat_info info = new_info();
    size_t bytes = 0;
    SUCCEED(measure(handle, s.m, s.nnz, general, CSR(s), info, &bytes));
    char* buffer = zeros<char>(bytes);
    SUCCEED(analyse(handle, s.m, s.nnz, general, CSR(s), info, kAnalysis, kSolve, buffer));
    SUCCEED(run(handle, s.m, s.nnz, general, CSR(s), info, kSolve, buffer));
    expect(what, s.gpu.values, Sparse<>(expected).values, kRounding);
  };
  factorise("csrilu0", lu, rocsparse_dcsrilu0_buffer_size, rocsparse_dcsrilu0_analysis, rocsparse_dcsrilu0);
  factorise("csric0", cholesky, rocsparse_dcsric0_buffer_size, rocsparse_dcsric0_analysis, rocsparse_dcsric0);
}

void tridiagonals() {
  for (const int size : {100, 700}) {
    Dense<> a = band(matrix(size, size), 1, 1);
    std::vector<double> below(size), diagonal(size), above(size);
    for (int i = 0; i < size; ++i) {
      diagonal[i] = a(i, i) += 20;
      if (i > 0) below[i] = a(i, i - 1);
      if (i + 1 < size) above[i] = a(i, i + 1);
    }
    const Dense<> x = matrix(size, 3);
    const auto solve = [&](const char* what, auto measure, auto run) {
      double* bands[] = {on_gpu(below), on_gpu(diagonal), on_gpu(above)};
      double* solution = on_gpu((a * x).values);
      size_t bytes = 0;
      SUCCEED(measure(handle, size, 3, bands[0], bands[1], bands[2], solution, size, &bytes));
      SUCCEED(run(handle, size, 3, bands[0], bands[1], bands[2], solution, size, zeros<char>(bytes + 1)));
      expect(what, solution, x.values, kRounding);
    };
    solve("gtsv", rocsparse_dgtsv_buffer_size, rocsparse_dgtsv);
    solve("gtsv_no_pivot", rocsparse_dgtsv_no_pivot_buffer_size, rocsparse_dgtsv_no_pivot);
  }
}

void conversions() {
  const Dense<> a = matrix(310, 270, 9);
  const Sparse<> s(a);
  double* dense = zeros<double>(a.values.size());
  SUCCEED(rocsparse_dcsr2dense(handle, s.m, s.n, general, CSR(s), dense, s.m));
  expect("csr2dense", dense, a.values);
  int* per_row = zeros(s.m);
  int count = 0;
  SUCCEED(rocsparse_dnnz(handle, kByRow, s.m, s.n, general, dense, s.m, per_row, &count));
  expect("nnz", std::vector{count}, {s.nnz});
  const Sparse<> back = blank(s);
  SUCCEED(rocsparse_ddense2csr(handle, s.m, s.n, general, dense, s.m, per_row, CSR(back)));
  expect_matrix("dense2csr", back);

  int* rows = zeros(s.nnz);
  SUCCEED(rocsparse_csr2coo(handle, s.gpu.starts, s.nnz, s.m, rows, kBase));
  expect("csr2coo", rows, s.rows);
  int* starts = zeros(s.m + 1);
  SUCCEED(rocsparse_coo2csr(handle, rows, s.nnz, s.m, starts, kBase));
  expect("coo2csr", starts, s.starts);

  const Sparse<> t = blank(Sparse<>(transposed(a)));
  size_t bytes = 0;
  SUCCEED(
      rocsparse_csr2csc_buffer_size(handle, s.m, s.n, s.nnz, PATTERN(s), rocsparse_action_numeric, &bytes));
  SUCCEED(rocsparse_dcsr2csc(handle, s.m, s.n, s.nnz, CSR(s), t.gpu.values, t.gpu.columns, t.gpu.starts,
                             rocsparse_action_numeric, kBase, zeros<char>(bytes)));
  expect_matrix("csr2csc", t);

  std::vector<int> reversed = s.columns;
  for (int row = 0; row < s.m; ++row)
    std::reverse(&reversed[s.starts[row]], reversed.data() + s.starts[row + 1]);
  int* columns = on_gpu(reversed);
  SUCCEED(rocsparse_csrsort_buffer_size(handle, s.m, s.n, s.nnz, s.gpu.starts, columns, &bytes));
  SUCCEED(rocsparse_csrsort(handle, s.m, s.n, s.nnz, general, s.gpu.starts, columns, nullptr,
                            zeros<char>(bytes)));
  expect("csrsort", columns, s.columns);
  SUCCEED(rocsparse_coosort_buffer_size(handle, s.m, s.n, s.nnz, rows, columns, &bytes));
  SUCCEED(rocsparse_coosort_by_column(handle, s.m, s.n, s.nnz, rows, columns, nullptr, zeros<char>(bytes)));
  expect("coosort", rows, t.columns);
}

const Case kCases[] = {{"vectors", vectors}, {"times_vector", times_vector}, {"other_types", other_types},
                       {"blocks", blocks},   {"times_matrix", times_matrix}, {"triangles", triangles},
                       {"factors", factors}, {"tridiagonals", tridiagonals}, {"conversions", conversions}};

int main(int argc, char** argv) {
  SUCCEED(rocsparse_create_handle(&handle));
  SUCCEED(rocsparse_create_mat_descr(&general));
  return run_cases(kCases, argc, argv);
}
