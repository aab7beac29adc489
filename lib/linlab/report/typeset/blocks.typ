// How the blocks of blocks.py are set.

#import "style.typ": ink, markup
#import "methods.typ": methods

#let ruled(part) = {
  let count = part.align.len()
  let span = if part.over == () { count } else { calc.quo(count - 1, part.over.len()) }
  let titles = part.over.map(title => {
    table.cell(colspan: span, align: center, stroke: (bottom: 0.3pt), markup(title))
  })
  let rows = part.groups.map(group => group.enumerate().map(((i, row)) => row.map(cell => {
    table.cell(inset: (top: if i == 0 { 4.5pt } else { 2.3pt }), markup(cell))
  })))
  table(
    columns: count,
    column-gutter: range(count - 1).map(i => if calc.rem(i, span) == 0 { 4pt } else { 0pt }),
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

// Numbers that the text cites come with the data. If Typst counted them, they would depend on the
// filling of the pages, which depends on the text, and the layout might never settle.
#let captioned(item, body, ..more) = figure(
  body,
  caption: markup(item.caption),
  numbering: count => str(item.at("number", default: count)),
  ..more,
)

#let tabulated(item) = {
  let lines = item.grids.map(part => part.groups.map(array.len).sum()).sum()
  show figure: set block(breakable: lines > 12)
  show figure.caption: block.with(sticky: true)
  show figure: set block(spacing: 13pt)
  captioned(item, item.grids.map(ruled).join(), kind: table)
}

// Figures are drawn 7.4 in wide for a whole line, and 4.2 in for half of one. Half a line on its
// own has its caption beside it.
#let pictured(item, zoom) = {
  let images = item.images.map(it => image(it.file, width: it.width * zoom * 0.79pt))
  let lone = item.images.map(it => it.width).sum() < 400
  show figure: it => if not lone { it } else {
    let caption = block(width: 6cm, it.caption)
    align(center, grid(columns: 2, align: horizon, gutter: 2em, it.body, caption))
  }
  let row = grid(columns: images.len(), align: top, ..images)
  captioned(item, row, kind: image, gap: 0.4em)
}

// Tables or figures that the text beside them explains, with a note and no number.
#let panel(item) = block(width: 100%, breakable: false, spacing: 9pt, align(center, {
  item.grids.map(ruled).join()
  let images = item.images.map(it => image(it.file, width: it.width * 0.79pt))
  if images != () { grid(columns: images.len(), align: top, ..images) }
  if item.note != "" { block(above: 5pt, align(left, text(size: 8.5pt, markup(item.note)))) }
}))

#let rendered(item, zoom: 1) = if item.kind == "heading" {
  heading(level: item.level, markup(item.text))
} else if item.kind == "contents" {
  heading(outlined: false)[Contents]
  outline(title: none, depth: 1)
} else if item.kind == "headline" {
  set par(justify: false)
  block(width: 100%, inset: 9pt, radius: 3pt, fill: ink.lighten(92%), text(12pt, markup(item.text)))
} else if item.kind == "panel" {
  panel(item)
} else if item.kind == "break" {
  pagebreak(weak: true)
} else if item.kind == "text" {
  markup(item.text) + parbreak()
} else if item.kind == "small print" {
  text(size: 8.5pt, markup(item.text)) + parbreak()
} else if item.kind == "table" {
  tabulated(item)
} else if item.kind == "figure" {
  pictured(item, zoom)
} else if item.kind == "methods" {
  methods(item.learners, item.tests, item.many)
} else if item.kind == "include" {
  set heading(offset: 1)
  include item.file
}
