// The look that both documents share, and how the blocks of blocks.py are set.

#let ink = rgb("#1f3a5f")
#let serif = ("Libertinus Serif", "DejaVu Serif", "DejaVu Sans")
#let mono = ("DejaVu Sans Mono", "DejaVu Sans", "STIXGeneral")

// A long name may break anywhere, so that it cannot push a table off the page.
#let yielding(name) = if name.clusters().len() > 24 { name.clusters().join(sym.zws) } else { name }
#let whole(name, body) = if name.clusters().len() > 24 { body } else { box(body) }
#let code(name) = whole(name, raw(yielding(name)))
#let dataset(name) = whole(name, text(hyphenate: false, emph(yielding(name))))
#let lead(words) = strong(words)
#let markup(source) = eval(source, mode: "markup", scope: (code: code, dataset: dataset, lead: lead))

#let styled(title, author, body) = {
  set document(title: title, author: author, date: none)
  set page(paper: "a4", margin: (x: 2cm, top: 1.9cm, bottom: 2.1cm), numbering: "1")
  set text(font: serif, size: 10pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.56em, spacing: 0.85em)
  set list(spacing: 0.7em)
  set table(stroke: none, inset: (x: 4.5pt, y: 2.3pt))
  set place(clearance: 1.1em)
  show raw: set text(font: mono, size: 1.02em)
  show raw.where(block: true): set par(justify: false)
  show link: set text(fill: ink)
  show heading: set text(fill: ink)
  show heading: set block(above: 1.35em, below: 0.7em)
  show table: set par(justify: false)
  show table: set text(size: 9pt, number-width: "tabular")
  show figure.caption: it => align(left, text(size: 9pt)[
    *#it.supplement #context it.counter.display().* #it.body
  ])
  show figure.where(kind: table): set figure.caption(position: top)
  body
}

#let ruled(part) = {
  let count = part.align.len()
  let titles = part.over.enumerate().map(((i, title)) => {
    let span = calc.quo(count - 1, part.over.len())
    table.cell(colspan: span, align: center, inset: (bottom: 0pt), block(
      width: if span > 1 { 100% } else { auto },
      inset: (bottom: 3pt),
      stroke: (bottom: 0.3pt),
      markup(title),
    ))
  })
  let rows = part.groups.map(group => group.enumerate().map(((i, row)) => row.map(cell => {
    table.cell(inset: (top: if i == 0 { 4.5pt } else { 2.3pt }), markup(cell))
  })))
  table(
    columns: count,
    align: part.align.map(side => if side == "l" { left } else { right }),
    table.header(
      table.hline(stroke: 0.7pt),
      ..if titles != () { ([], ..titles) },
      ..part.header.map(cell => table.cell(inset: (y: 3.5pt), markup(cell))),
      table.hline(stroke: 0.4pt),
    ),
    ..rows.flatten(),
    table.cell(colspan: count, inset: 1pt)[],
    table.hline(stroke: 0.7pt),
  )
}

#let labelled(item, exhibit) = [#exhibit#if "label" in item { label(item.label) }]

// Short tables float, so that they leave no gaps; long ones stay put and may break.
#let tabulated(item) = {
  let lines = item.grids.map(part => 3 + part.groups.map(array.len).sum()).sum()
  let floats = lines <= 40 and "fixed" not in item
  show figure: set block(breakable: lines > 40)
  labelled(item, figure(
    item.grids.map(ruled).join(),
    kind: table,
    caption: markup(item.caption),
    placement: if floats { auto },
  ))
}

// Figures are drawn 7.4 in wide for a whole line, and 4.2 in for half of one.
#let pictured(item) = {
  let images = item.images.map(it => image(it.file, width: it.width * 0.79pt))
  if item.images.first().width > 400 {
    images = (image(item.images.first().file, width: 94%),)
  }
  labelled(item, figure(
    grid(columns: images.len(), align: top, ..images),
    kind: image,
    gap: 0.4em,
    caption: markup(item.caption),
    placement: auto,
  ))
}
