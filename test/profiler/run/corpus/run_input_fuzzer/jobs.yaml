jobs:
  - &usual
    pmc: [SQ_WAVES, FETCH_SIZE]
    kernel_include_regex: "fir.*"
    kernel_iteration_range: [1, [3-4]]
    output_directory: out/%hostname%
    output_format: [csv, json]
  - <<: *usual
    output_file: "%q{HOME}_%r"
    truncate_kernels: yes
  - pmc_groups: [[SQ_WAVES], [GRBM_COUNT, TCC_HIT]]
    pmc_group_interval: 2
