// The report. document.py writes its text, tables and figures to data.json, as a list of blocks.

#import "blocks.typ": rendered
#import "pages.typ": packed
#import "style.typ": ink, styled

#let data = json("data.json")
#show: styled.with(if data.title == "" { "Which classifier?" } else { data.title }, data.author)

#if data.title != "" { align(center, {
  set par(justify: false)
  text(size: 18pt, weight: "bold", fill: ink, data.title)
  if data.author != "" { block(above: 1.1em, text(size: 12pt, data.author)) }
}) }

#for item in data.blocks {
  if item.kind == "packed" { packed(item.blocks) } else { rendered(item) }
}
