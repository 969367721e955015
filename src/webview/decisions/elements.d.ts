import 'preact';

declare module 'preact' {
  namespace JSX {
    interface IntrinsicElements {
      'vscode-checkbox': HTMLAttributes<HTMLElement> & { checked: boolean };
    }
  }
}
