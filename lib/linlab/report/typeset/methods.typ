// The methods of the learners that ran, with the values of their options, and of the tests.

#import "style.typ": code, markup

#let w = $bold(w)$
#let x = $bold(x)$
#let mean = $bold(mu)$
#let features = $bold(phi.alt)$
#let T = $sans(T)$

// Whose estimator an entry fits, and the options that were set.
#let borrowed(m) = {
  let options = m.options.pairs().map(((key, value)) => [#code(key) = #markup(value)])
  code(m.estimator)
  if m.library != "" [ (#m.library)]
  if options == () [, with no option changed] else [, with #options.join[, ]]
  if options != () and m.several [ where set]
}

// By the passage that a learner declares. `m` is its entry from methods.py; `o` gives an option.
#let texts = (
  lda: (m, o) => ([One shared covariance], [
    Each class is a Gaussian with its own mean, and both have the covariance $Sigma$. The means,
    $Sigma$ and the positive share $pi$ are fitted by maximum likelihood (4.75–4.80). Then
    $p(t = 1 | #x) = sigma(#w^#T #x + w_0)$, with (4.65–4.67)
    $ #w = Sigma^(-1) (#mean _1 - #mean _0), quad
      w_0 = -1/2 #w^#T (#mean _1 + #mean _0) + ln pi / (1 - pi). $
  ]),
  qda: (m, o) => ([Separate covariances], [
    Each class is a Gaussian with its own maximum-likelihood mean and covariance, so the log odds
    $ a = ln cal(N)(#x | #mean _1, Sigma_1) - ln cal(N)(#x | #mean _0, Sigma_0) + ln pi / (1 - pi) $
    are quadratic in $#x$; $pi$ is the positive share.
  ]),
  covariance: (m, o) => [
    Covariances are estimated in units of each column's spread, and a singular one has
    $10^(-9) I$ added.
    #if m.shrunk != () [
      For #m.shrunk.map(markup).join[ and ], the estimate $S$ becomes $(1 - rho) S + rho v I$, where
      $v$ is its mean variance and $rho$ is chosen by Ledoit and Wolf's (2004) formula.
    ]
  ],
  posterior: (m, o) => ([The logistic posterior], [
    With $#features = (1, #x)$, $y = sigma(#w^#T #features)$ and the prior
    $cal(N)(bold(0), alpha^(-1) I)$ on all the weights, the objective is the negative log posterior
    (4.142), and
    $ E(#w) = -sum_i [t_i ln y_i + (1 - t_i) ln(1 - y_i)] + alpha / 2 norm(#w)^2, quad
      nabla E = Phi^#T (bold(y) - bold(t)) + alpha #w, quad
      H = Phi^#T R Phi + alpha I, $
    where $R = "diag"{y_i (1 - y_i)}$ and $alpha$ = #o("alpha"). Every optimiser starts at zero and
    stops when $norm(Delta #w) slash norm(#w)$ falls below #o("tolerance"). One that stops with $E$
    more than 1% above its minimum is said to have _stopped short_.
  ]),
  blr: (m, o) => ([Bayesian logistic regression], [
    Newton's method finds the mode of the posterior in at most #o("updates") updates. The Laplace
    approximation there has covariance $H^(-1)$, and the prediction is _moderated_ (4.155):
    $ p(t = 1 | #x) = sigma(#w^#T #features slash sqrt(1 + pi s^2 slash 8)), quad
      s^2 = #features^#T H^(-1) #features. $
    The _plug-in_ prediction $sigma(#w^#T #features)$ is more confident, but always makes the same
    decision.
  ]),
  newton: (m, o) => ([Newton's method], [
    The update $#w <- #w - H^(-1) nabla E$ is made at most #o("updates") times. A step that would not lower $E$ is
    halved until it does.
  ]),
  gradient: (m, o) => ([Gradient ascent], [
    The update $#w <- #w - eta nabla E$ is made at most #o("updates") times, with the fixed step
    size $eta$ = #o("eta"). The weights are recorded every #o("every") updates.
  ]),
  linesearch: (m, o) => ([Line search], [
    Each of at most #o("updates") gradient steps chooses its own $eta$. The first trial is the
    inverse of the curvature met along the last step, and it is halved until Armijo's condition
    $E(#w - eta nabla E) <= E(#w) - c eta norm(nabla E)^2$ holds, with $c$ = #o("sufficient").
  ]),
  perceptron: (m, o) => ([Perceptron], [
    Inputs are standardised, targets are $plus.minus 1$, and the bias is one more weight. Examples
    are visited one at a time, and only when the output $o = "sign"(#w^#T #x)$ is wrong,
    $ #w <- #w + eta (t - o) #x - eta lambda #w, quad
      eta <- cases(0.99 eta & "if" (t - #w^#T #x)^2 "rose,", 1.01 eta quad & "otherwise,") $
    with weight decay $lambda$ = #o("decay") and $eta$ starting at #o("eta"). For early stopping,
    #o("tune") of the rows are held out: the epoch with the least error on them is kept, and
    training ends after #o("epochs") epochs, or #o("patience") without a new low.
  ]),
  kernel: (m, o) => ([Kernel features], [
    Columns are scaled to $[0, 1]$. A random #o("exemplars") of the training rows (at most
    #o("max_exemplars")) become exemplars $bold(e)$, and #o("base") learns from the standardised similarities
    $exp(-norm(#x - bold(e))^2 slash sigma^2)$. Of the widths $sigma$ = #o("sigmas"), the one kept
    is the most accurate on kernelTune, a separate #o("tune") of the rows.
  ]),
  infogain: (m, o) => ([Information gain], [
    The features of #o("base") are Gaussian similarities to exemplars, with a tuned width and the
    squared distance $sum_j g_j (x_j - e_j)^2$. The weight $g_j$ is proportional to column $j$'s
    information gain at its best threshold, measured on each fit's own training rows.
  ]),
  voted: (m, o) => ([Voted perceptron], [
    In #o("epochs") epochs on standardised inputs, each mistake makes a new weight vector
    $#w + t #x$, which has one vote for every example that it survives (Freund and Schapire, 1999).
  ]),
  boosted: (m, o) => ([Boosting], [
    AdaBoost (14.3) trains #o("base") up to #o("rounds") times, on rows drawn in proportion to their
    weights. A member with weighted error $epsilon$ has the vote $ln((1 - epsilon) slash epsilon)$.
  ]),
  mlp: (m, o) => ([Neural network], [
    One layer of #o("hidden") rectified units and a logistic output are trained on standardised
    inputs by backpropagation, with Adam steps of #o("eta"), weight decay #o("decay") and early
    stopping on #o("tune") of the rows.
  ]),
  blr-auto: (m, o) => ([Logistic regression], [
    Inputs are standardised, and their weights have a Gaussian prior whose precision $alpha$ is
    chosen by the evidence (3.92), with no cross-validation. Standard errors and probabilities come
    from the Laplace approximation to the posterior (4.155).
  ]),
  additive: (m, o) => ([Additive model], [
    The log odds are a sum of one curve for each column, with no interactions. A curve is made of
    straight pieces along the column's ranks, and the evidence (3.92) chooses how far each may bend
    away from zero.
  ]),
  gp: (m, o) => ([Gaussian process], [
    The log odds are a weighted mean of two sparse Gaussian processes (section 6.4.5) on at most
    #o("max_exemplars") exemplars: one with a Gaussian kernel on standardised values, and one with an
    exponential kernel on ranks, which behaves like a forest. Columns count in the distances by
    their relevance in an additive model. The evidence chooses the priors, and approximate
    leave-one-out predictions the two weights.
  ]),
  trees: (m, o) => ([Gradient-boosted trees], [
    The log odds are a sum of decision trees, each grown by LightGBM to reduce the log-loss that the
    earlier ones leave (section 14.3). Principal components of correlated columns are offered beside
    the columns. #o("tune") of the training rows decide when to stop.
  ]),
  blend: (m, o) => ([Blend], [
    The log odds are a sum of other learners' log odds, with non-negative weights that minimise the
    log-loss on held-out rows. The rows that score a blend have no say in its weights.
  ]),
  tuned: (m, o) => ([Grid search], [
    #o("base") is tried with every combination of #o("grid"), in place of its own values. The best
    by #o("by") in #o("folds")-fold cross-validation within the training rows is refitted on them all.
  ]),
  svm: (m, o) => ([Support vector machine], [
    On standardised inputs, it maximises the dual
    $sum_i a_i - 1/2 sum_(i j) a_i a_j t_i t_j k(#x _i, #x _j)$ subject to $0 <= a_i <= C$ and
    $sum_i a_i t_i = 0$, with $C$ = #o("C").
    #if m.linear != "" [The kernel is linear for #markup(m.linear).]
    #if m.linear != m.who [
      The Gaussian kernel is $exp(-norm(#x - #x')^2 slash sigma^2)$, with
      #if "None" in m.options.sigma [$sigma^2$ the number of columns that vary, unless it is set.]
      #if "None" not in m.options.sigma [$sigma$ = #o("sigma").]
    ]
  ]),
  forest: (m, o) => ([Random forest], [
    Each tree grows on a bootstrap sample of the standardised rows, choosing each split among a
    random few of the columns, and the probability is the mean of the trees' (Breiman, 2001). It is
    #borrowed(m).
  ]),
  boosting: (m, o) => ([Gradient boosting], [
    The log odds are a sum of small trees on binned columns, each fitted to the gradient of the
    log-loss that the earlier ones leave (Friedman, 2001). It is #borrowed(m).
  ]),
)

#let comparisons(tests) = if tests != () [
  *Comparisons.* Learners are compared in pairs on identical splits.
  #if tests.any(name => name.ends-with(" t")) [
    Each test row contributes a term: its loss or, for a measure such as AUC, its influence. The mean
    difference over the runs, each trained on $m$ rows, is tested by Student's $t$ with the variance
    $ V + w max(T, u sigma^2 slash m). $
    $V$ comes from the independent test units: rows, groups or stretches of time. $T$ is the variance
    between training sets that the runs show, and $w$ the share of training rows that two runs have in
    common. The last term allows for what shared rows hide; $sigma^2$ is a term's variance, and $u$ the
    part of it that depends on the training set.
    #if "plain" in tests [The plain paired $t$-test treats the folds as independent.]
  ]
  #if "exact McNemar" in tests [
    On a single split, McNemar's exact test is applied to the rows that only one of the two gets
    wrong.
  ]
  Holm's method adjusts the $p$-values over the claim being made: one pair's sizes for a curve, and
  all pairs at one size for a ranking. Intervals are not adjusted. A difference is _significant_
  if the adjusted $p$ is below 0.05. Otherwise two learners are _equivalent_ if their
  interval is narrow, and the test is _inconclusive_ if it is not.
]

#let methods(learners, tests, many) = {
  let among(..names) = names.pos().filter(it => it in learners).map(it => learners.at(it))
  let shared(entries, key) = entries.map(it => it.options.at(key)).dedup().map(markup).join[ or ]
  let gaussian = among("lda", "qda")
  let logistic = among("blr", "newton", "gradient", "linesearch")

  [
    Equation numbers are those of Bishop's _Pattern Recognition and Machine Learning_. An example
    has $d$ columns $#x$ and a class $t$, and is predicted positive if its probability is at least ½
    or its score at least 0. All scaling and tuning use training rows only.
    #if many [
      With more than two classes, the likeliest is predicted. Gaussian models, trees and
      scikit-learn's estimators take all the classes at once. Any other learner is fitted to each
      class against the rest, as described below, and its probabilities are calibrated and divided by
      their sum.
    ]
  ]
  for (name, describe) in texts {
    if name == "covariance" and gaussian != () {
      describe((shrunk: gaussian.map(it => it.shrunk).filter(it => it != "")), none)
    } else if name == "posterior" and logistic != () {
      let (title, body) = describe(none, shared.with(logistic))
      [#parbreak() *#title.* #body]
    } else if name in learners {
      let entry = learners.at(name)
      let (title, body) = describe(entry, shared.with((entry,)))
      [#parbreak() *#title* (#markup(entry.who)). #body]
    }
  }
  for (path, entry) in learners.pairs().filter(((name, _)) => name not in texts) {
    if entry.estimator != "" {
      [#parbreak() #markup(entry.who): the estimator #borrowed(entry). #entry.doc]
      continue
    }
    let options = entry.options.pairs().map(((key, value)) => [#code(key) = #markup(value)])
    [#parbreak() #markup(entry.who): the function #code(path)]
    if options != () [, with #options.join[, ]]
    [. #entry.doc]
  }
  parbreak()
  comparisons(tests)
}
