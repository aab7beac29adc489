// The printout: the report's own pages, then the README and the code. submission.py gives the data.

#import "style.typ": *

#let data = json("data.json")
#show: styled.with("Report, README and code", data.author)

#for number in range(1, data.pages + 1) {
  page(margin: 0pt, numbering: none, {
    if number == 1 { place(hide(heading[Report])) }
    image(data.report, page: number, width: 100%)
  })
}

#heading(outlined: false)[Contents]
#{
  set text(size: 8pt)
  set par(justify: false, leading: 0.45em)
  show outline.entry.where(level: 1): set text(weight: "bold")
  columns(2, gutter: 3em, outline(title: none, indent: 0pt, depth: 2))
}
#pagebreak()

= README
#{
  set heading(offset: 1, outlined: false)
  set par(justify: false)
  show raw.where(block: true): block.with(fill: luma(246), inset: 6pt, width: 100%)
  include data.readme
}

// 100 characters and a line number fit across the page; a longer line wraps.
#show raw.where(block: true): set text(size: 7.4pt)
#show raw.where(block: true): set par(leading: 0.42em)
#show raw.line: it => {
  box(width: 0pt, move(dx: -26pt, box(width: 20pt, align(right, text(6pt, luma(130))[#it.number]))))
  it.body
}
#show heading.where(level: 2): it => block(
  width: 100%, inset: (bottom: 4pt), stroke: (bottom: 0.4pt + ink), sticky: true,
  text(font: mono, size: 9pt, it.body),
)
#set page(header: context {
  let text-top = (here().page(), margin.top + 1cm)
  let start(file) = (file.location().page(), file.location().position().y)
  let begun = query(heading.where(level: 2, outlined: true)).filter(it => start(it) < text-top)
  if begun != () { align(right, text(font: mono, size: 7pt, luma(110), begun.last().body)) }
})

= Code
#for file in data.code {
  heading(level: 2, file.name)
  pad(left: 14pt, raw(file.text, lang: file.language, block: true))
}
