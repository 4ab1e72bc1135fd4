rocprofiler-sdk:
  counters-schema-version: 1
  counters:
  - name: A
    description: "Text."
    unit: waves
    properties: []
    definitions:
    - architectures: &targets [gfx90a, gfx942]
      expression: 0.5*reduce(B,sum)/CU_NUM
  - name: B
    definitions:
    - architectures: *targets
      block: SQ
      event: 4
