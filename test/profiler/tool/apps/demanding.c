// A program that links AQLprofile, and says whether its library is content.
#include <stdio.h>

int is_served_well(void);
unsigned hsa_ven_amd_aqlprofile_version_major(void);

int main(void) { printf("%d %u\n", is_served_well(), hsa_ven_amd_aqlprofile_version_major()); }
