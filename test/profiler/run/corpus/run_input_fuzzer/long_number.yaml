jobs: [{pmc: A, kernel_include_regex: 'a\33333333333333333333333'}]
