# Your settings. Remove the # before a line to use it. Every key is explained in
# docs/configuration.md, and its default stands in lib/linlab/defaults.yaml.

# data: pp3data               # a folder of data sets, or one file
# datasets: [A, usps]         # only these
# studies: [curves, race]     # only these, in figures/all and the report
# seed: 0
# alpha: 0.1                  # the precision of the logistic learners' prior

# label: outcome              # a table's label column
# drop: [notes]               # columns to leave out

# author: Your Name
# discussion: discussion.md   # your own text, for the report

# learners:
#   svm: {kernel: linear}
# study:
#   curves: {learners: [lda, blr, svm]}
