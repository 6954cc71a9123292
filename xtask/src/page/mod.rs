//! A report as one HTML file that needs no other.

pub(crate) mod plot;
mod table;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Html, html};

pub(crate) use table::Table;

const STYLE: &str = include_str!("style.css");

pub(crate) struct Section {
    pub title: String,
    pub summary: String,
    pub blocks: Vec<Block>,
}

pub(crate) enum Block {
    Text(String),
    Table(Table),
    Picture { caption: String, png: Vec<u8> },
    Plot { caption: String, svg: String },
}

/// The whole page, with a table of contents. All text is escaped.
pub(crate) fn render(title: &str, introduction: &str, sections: &[Section]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (Html::from_already_escaped_const(STYLE)) }
            }
            body {
                h1 { (title) }
                p { (introduction) }
                nav aria-label="Contents" {
                    ol {
                        @for (number, section) in (1..).zip(sections) {
                            li { a href={ "#section-" (number) } { (section.title) } }
                        }
                    }
                }
                @for (number, section) in (1..).zip(sections) {
                    section id={ "section-" (number) } {
                        h2 { (number) ". " (section.title) }
                        p.summary { (section.summary) }
                        @for block in &section.blocks { (block.to_html()) }
                    }
                }
            }
        }
    };
    page.into_string()
}

impl Block {
    fn to_html(&self) -> Html {
        match self {
            Self::Text(text) => html! { p { (text) } },
            Self::Table(table) => table.to_html(),
            Self::Picture { caption, png } => figure("picture", caption, "image/png", png),
            // As an image, an SVG can neither run scripts nor load anything.
            Self::Plot { caption, svg } => figure("plot", caption, "image/svg+xml", svg.as_bytes()),
        }
    }
}

fn figure(class: &str, caption: &str, media_type: &str, image: &[u8]) -> Html {
    let source = format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(image));
    html! {
        figure {
            img class=(class) src=(source) alt=(caption);
            figcaption { (caption) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page_that_says(text: &str) -> String {
        let mut table = Table::new(&[text]);
        table.push(vec![text.into()]);
        let blocks = vec![
            Block::Text(text.into()),
            Block::Table(table),
            Block::Picture { caption: text.into(), png: b"png".into() },
            Block::Plot { caption: text.into(), svg: text.into() },
        ];
        render(text, text, &[Section { title: text.into(), summary: text.into(), blocks }])
    }

    #[test]
    fn all_text_is_escaped() {
        let page = page_that_says(r#"<i>"&"#);
        let places = page_that_says("plain words").matches("plain words").count();
        assert_eq!(page.matches("&lt;i&gt;&quot;&amp;").count(), places);
        assert!(!page.contains("<i>"));
    }

    #[test]
    fn the_page_refers_only_to_itself() {
        let page = page_that_says("text");
        assert!(page.contains(r##"href="#section-1""##) && page.contains(r#"id="section-1""#));
        assert!(page.contains(r#"src="data:image/png;base64,cG5n""#));
        assert!(!page.contains("http") && !page.contains("url("));
    }
}
