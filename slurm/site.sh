# shellcheck shell=bash disable=SC2034 # read by common.sh
# The only file to edit for a cluster. What is left empty takes the cluster's default.
ACCOUNT=
PARTITION=
MODULES=() # those that pigan was built with, such as (gcc openmpi hdf5 openblas)
