# Your settings. Remove the # before a line to use it. Every key is explained in
# docs/configuration.md, and its default stands in lib/linlab/defaults.yaml.

# data: pp3data               # a folder of data sets, or one file
# datasets: [A, usps]         # only these
# studies: [curves, race]     # only these, in figures/all and the report
# seed: 0
# measure: auc                # what decides; auto is error, or auc if one class is rare
# alpha: 0.1                  # the precision of the logistic learners' prior

# label: outcome              # a table's label column
# drop: [notes]               # columns to leave out
# group: patient              # rows that stay on one side of every split
# time: date                  # no study then trains on the future

# author: Your Name
# discussion: discussion.md   # your own text, for the report

# learners:
#   svm: {kernel: linear}
# study:
#   curves: {learners: [lda, blr, svm]}
