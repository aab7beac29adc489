// The printout: the report, the README, the code and a list of the other files. The report's table
// of contents covers them all. submission.py gives the data.

#import "style.typ": *

#let data = json("data.json")
#include "report.typ"
#show: styled.with(data.title, data.author)

#pagebreak(weak: true)
= README
#{
  set heading(offset: 1, outlined: false)
  set par(justify: false)
  show raw.where(block: true): block.with(fill: luma(246), inset: 6pt, width: 100%)
  show raw.where(block: true): set text(size: 7.4pt)
  include data.readme
}

= Guide to the code

These files are printed in the order of reading. The others in the zip file are listed on
page~#context counter(page).at(<others>).first().

#{
  show table.cell.where(x: 0): set text(size: 0.9em)
  let row(file) = (
    link(label(file.name), raw(file.name)),
    file.summary,
    context counter(page).at(label(file.name)).first(),
  )
  let rows(part) = (
    table.cell(colspan: 3, inset: (top: 7pt), text(size: 10pt, strong(part.title))),
    ..part.files.map(row),
  )
  table(
    columns: (auto, 1fr, auto),
    align: (left, left, right),
    table.header([File], [Contents], [Page], table.hline(stroke: 0.4pt)),
    ..data.code.map(rows).flatten(),
  )
}

#show heading.where(level: 2): it => block(
  width: 100%, inset: (bottom: 4pt), stroke: (bottom: 0.4pt + ink), sticky: true,
  text(font: mono, size: 9pt, it.body),
)
#let running = context {
  let text-top = (here().page(), margin.top + 1cm)
  let start(file) = (file.location().page(), file.location().position().y)
  let begun = query(heading.where(level: 2, outlined: true)).filter(it => start(it) < text-top)
  if begun != () { align(right, text(font: mono, size: 7pt, luma(110), begun.last().body)) }
}

#{
  set page(header: running)
  // 100 characters and a line number fit across the page; a longer line wraps.
  show raw: set text(size: 7.4pt)
  show raw: set par(leading: 0.42em)
  show raw.line: it => {
    box(width: 0pt, move(dx: -26pt, box(width: 20pt, align(right, text(6pt, luma(130))[#it.number]))))
    it.body
  }
  for part in data.code {
    heading(part.title)
    for file in part.files {
      [#heading(level: 2, file.name)#label(file.name)]
      pad(left: 14pt, raw(file.text, lang: file.language, block: true))
    }
  }
}

= Other files in the zip file <others>

#show table: set text(size: 8pt)
#table(
  columns: (auto, 1fr),
  ..data.others.pairs().map(((folder, names)) => (raw(folder), names.join(", "))).flatten(),
)
