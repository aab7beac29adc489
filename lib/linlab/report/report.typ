// The report. document.py writes its text, tables and figures to data.json, as a list of blocks.

#import "style.typ": *
#import "methods.typ": methods

#let data = json("data.json")
#show: styled.with(data.title, data.author)
#set heading(numbering: "1.1")

#align(center, {
  set par(justify: false)
  text(size: 18pt, weight: "bold", fill: ink, data.title)
  if data.author != "" { block(above: 1.1em, text(size: 12pt, data.author)) }
})

#for item in data.blocks {
  if item.kind == "heading" {
    heading(level: item.level, markup(item.text))
  } else if item.kind == "text" {
    markup(item.text) + parbreak()
  } else if item.kind == "table" {
    tabulated(item)
  } else if item.kind == "figure" {
    pictured(item)
  } else if item.kind == "methods" {
    methods(item.learners, item.tests)
  } else if item.kind == "include" {
    set heading(offset: 1, numbering: none)
    include item.file
  }
}
