// The look that both documents share.

#let ink = rgb("#1f3a5f")
#let margin = (x: 2cm, top: 1.9cm, bottom: 2.1cm)
#let serif = ("Libertinus Serif", "DejaVu Serif", "DejaVu Sans")
#let mono = ("DejaVu Sans Mono", "DejaVu Sans", "STIXGeneral")

// A long name may break, so that it cannot push a table off the page.
#let yielding(name) = name.replace(regex("[^ /]{21,}"), long => {
  long.text.clusters().chunks(10).map(array.join).join(sym.zws)
})
#let whole(name, body) = if name.clusters().len() > 20 { body } else { box(body) }
#let code(name) = whole(name, raw(yielding(name)))
#let dataset(name) = whole(name, text(hyphenate: false, emph(yielding(name))))
#let markup = eval.with(mode: "markup", scope: (code: code, dataset: dataset, lead: strong))

#let styled(title, author, body) = {
  set document(title: title, author: author, date: none)
  set page(paper: "a4", margin: margin, numbering: "1")
  set text(font: serif, size: 10pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.56em, spacing: 0.85em)
  set list(spacing: 0.7em)
  set table(stroke: none, inset: (x: 4.8pt, y: 2.3pt))
  show raw: set text(font: mono, size: 1.02em)
  show raw.where(block: true): set par(justify: false)
  show link: set text(fill: ink)
  show heading: set text(fill: ink)
  show heading: set block(above: 1.35em, below: 0.7em)
  show table: set par(justify: false)
  show table: set text(size: 9pt, number-width: "tabular")
  show figure.caption: set par(justify: false)
  show figure.caption: it => align(left, text(size: 9pt)[
    *#it.supplement #context it.counter.display(it.numbering).* #it.body
  ])
  show figure.where(kind: table): set figure.caption(position: top)
  body
}
