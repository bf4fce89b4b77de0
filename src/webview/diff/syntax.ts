import hljs from 'highlight.js/lib/common';
import dockerfile from 'highlight.js/lib/languages/dockerfile';

hljs.registerLanguage('dockerfile', dockerfile);
hljs.registerAliases(['vue', 'svelte', 'astro', 'htm'], { languageName: 'xml' });

/** A run of text with the classes that colour it. */
export interface Token {
  text: string;
  classes: string;
}

export function languageOf(path: string): string | undefined {
  const ending = path.split(/[./]/).at(-1)!.toLowerCase();
  return /^[a-z\d+]+$/.test(ending) && hljs.getLanguage(ending)?.name ? ending : undefined;
}

/** Each line's tokens. The lines are read as one text, so that strings and comments may span them. */
export function tokenize(lines: string[], language: string | undefined): Token[][] {
  if (!language) return lines.map((text) => [{ text, classes: '' }]);
  // A hunk often starts inside a block comment, whose prose would otherwise be read as code.
  const inComment =
    /^\s+\*(\s|\/|$)/.test(lines[0] ?? '') && hljs.highlight('/* a */', { language }).value.includes('hljs-comment');
  const template = document.createElement('template');
  template.innerHTML = hljs.highlight([inComment ? '/*' : '', ...lines].join('\n'), { language, ignoreIllegals: true }).value;

  const tokens: Token[][] = [[]];
  const walker = document.createTreeWalker(template.content, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const classes = walker.currentNode.parentElement?.className ?? '';
    walker.currentNode.nodeValue!.split('\n').forEach((text, index) => {
      if (index > 0) tokens.push([]);
      if (text) tokens.at(-1)!.push({ text, classes });
    });
  }
  return tokens.slice(1);
}
