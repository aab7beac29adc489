# linlab's defaults. A config.yaml in the working folder, then --configfile, then --config are laid
# over them: mappings merge and lists replace. docs/configuration.md explains every key.

data: pp3data
datasets: []
studies: []
seed: 0
measure: auto
alpha: 0.1
author: ""
discussion: ""
reading: {}

# The hand-in holds the studies that have a heading here, in this order, unless `studies` is set.
submission:
  title: "B555 Programming Project 3: classification algorithms"
  headings:
    curves: "Task 1: Generative vs. discriminative"
    race: "Task 2: Newton’s method vs. gradient ascent"
    stepsize: "Extra credit 1: Line search"
    covariance: "Extra credit 2: Non-shared covariance"
  printout: results # the code that computes them, or all

# Logistic learners standardise their inputs. The B555 assignment prescribes raw ones for its own
# data, so course pairs (NAME.csv with labels-NAME.csv) of these names are used as given. So is
# irlstest, in the check against irlsw.
scale: auto
as_given: [A, B, usps]

study:
  compare:
    title: Which classifier?
    recommend: true
    split: {method: folds, folds: 5, fractions: [0.125, 0.25, 0.5, 1], max_rows: 100000}
    learners: [blr-auto, additive, gp, trees, blend]
    figures: [growth, importance, shapes, use]
  curves:
    title: Learning curves
    split: &thirds
      method: holdout
      repeats: 30
      fractions: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    learners: [lda, blr]
    figures: [curve]
  covariance:
    title: Shared or separate covariances
    split: *thirds
    generated: [gaussian-shared, gaussian-distinct]
    learners: [lda, qda, lda-shrunk, qda-shrunk, blr]
    figures: [curve]
  race:
    title: Speed of the optimisers
    split: {method: leading}
    trace: true
    timings: 3
    learners: [newton, gradient, linesearch]
    figures: [race]
  stepsize:
    title: Fixed steps against line search
    split: {method: leading}
    trace: true
    learners: [eta-1e-5, eta-1e-4, gradient, eta-1e-2, eta-1e-1, eta-1, linesearch]
    figures: [steps]
  crossval:
    title: Cross-validation
    split: {method: folds, folds: 10}
    learners: [perceptron, kernel, voted, boosted, mlp, infogain, svm, kernel-blr, lda, blr]
    figures: [folds, roc, epochs, sigma, calibration, weights]

# Colours are from the colour-blind-safe palettes of Okabe and Ito and of Paul Tol.
learners:
  lda: {use: linlab.learners.gaussian:lda, colour: "#E69F00"}
  qda: {use: linlab.learners.gaussian:qda, colour: "#CC79A7"}
  lda-shrunk: {use: linlab.learners.gaussian:lda, shrink: true, colour: "#009E73"}
  qda-shrunk: {use: linlab.learners.gaussian:qda, shrink: true, colour: "#882255"}
  blr: {use: linlab.learners.logistic:blr, alpha: $alpha, colour: "#0072B2"}

  newton: {use: linlab.learners.racers:newton, alpha: $alpha, colour: "#332288"}
  gradient: {use: linlab.learners.racers:gradient, alpha: $alpha, eta: 1e-3, colour: "#D55E00"}
  linesearch: {use: linlab.learners.racers:linesearch, alpha: $alpha, colour: "#44AA99"}
  eta-1e-5: {use: linlab.learners.racers:gradient, alpha: $alpha, eta: 1e-5, colour: "#EECC66"}
  eta-1e-4: {use: linlab.learners.racers:gradient, alpha: $alpha, eta: 1e-4, colour: "#FB9A29"}
  eta-1e-2: {use: linlab.learners.racers:gradient, alpha: $alpha, eta: 1e-2, colour: "#993404"}
  eta-1e-1: {use: linlab.learners.racers:gradient, alpha: $alpha, eta: 1e-1, colour: "#762A83"}
  eta-1: {use: linlab.learners.racers:gradient, alpha: $alpha, eta: 1, colour: "#000000"}

  perceptron: {use: linlab.learners.perceptron:perceptron, colour: "#CC6677"}
  kernel: {use: linlab.learners.kernel:kernel, base: perceptron, colour: "#117733"}
  voted: {use: linlab.learners.voted:voted, colour: "#999933"}
  boosted: {use: linlab.learners.boosted:boosted, base: perceptron, colour: "#AA4499"}
  mlp: {use: linlab.learners.mlp:mlp, colour: "#CC3311"}
  infogain: {use: linlab.learners.infogain:infogain, base: perceptron, colour: "#56B4E9"}
  svm: {use: linlab.learners.svm:svm, colour: "#555555"}
  kernel-blr: {use: linlab.learners.kernel:kernel, base: blr, colour: "#004488"}

  blr-auto: {use: linlab.learners.auto.linear:blr_auto, colour: "#4477AA"}
  additive: {use: linlab.learners.auto.additive:additive, colour: "#228833"}
  gp: {use: linlab.learners.auto.gp:gp, colour: "#EE7733"}
  trees: {use: linlab.learners.trees:trees, colour: "#66CCEE"}
  blend: {use: linlab.learners.blend:blend, colour: "#AA3377"}
  tuned: {use: linlab.learners.tuned:tuned, base: svm, colour: "#CCBB44"}

  # scikit-learn's, which need the `sklearn` extra.
  forest: {use: linlab.learners.foreign:forest, colour: "#225522"}
  boosting: {use: linlab.learners.foreign:boosting, colour: "#663333"}
