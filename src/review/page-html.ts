import { randomBytes } from 'node:crypto';

/** The empty page that a bundle fills. It holds nobody's text, and may load nothing but its own script and styles. */
export function pageHtml(assets: { script: string; style: string }, connect = "'none'"): string {
  const nonce = randomBytes(18).toString('base64');
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    'img-src data:',
    `connect-src ${connect}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Unturn</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" nonce="${nonce}" href="${assets.style}">
</head>
<body><script nonce="${nonce}" src="${assets.script}"></script></body>
</html>`;
}
