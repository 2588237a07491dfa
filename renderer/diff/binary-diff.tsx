import { useCallback, useState, type ReactNode } from 'react';
import type { Content } from '../../shared/diff/compare.ts';
import { getImageType } from '../../shared/diff/notes.ts';
import { formatBytes } from '../ui/index.ts';

interface SideProps {
  readonly name: 'Before' | 'After';
  readonly content: NonNullable<Content>;
  readonly type: string | null;
}

function BinarySide({ name, content, type }: SideProps): ReactNode {
  const [pixels, setPixels] = useState('');
  const [broken, setBroken] = useState(false);
  const show = useCallback(
    (image: HTMLImageElement) => {
      image.src = URL.createObjectURL(new Blob([content as BlobPart], { type: type ?? '' }));
      return () => URL.revokeObjectURL(image.src);
    },
    [content, type],
  );
  const size = typeof content === 'string' ? new Blob([content]).size : content.length;
  return (
    <figure data-tone={name === 'Before' ? 'danger' : 'success'}>
      <figcaption className="small">
        <strong className="toned">{name}</strong>{' '}
        <span className="muted">
          {pixels}
          {formatBytes(size)}
        </span>
      </figcaption>
      {type && !broken ? (
        <img
          ref={show}
          alt={`The image ${name.toLowerCase()} the change`}
          onLoad={({ currentTarget: image }) => setPixels(`${image.naturalWidth} × ${image.naturalHeight}, `)}
          onError={() => setBroken(true)}
        />
      ) : (
        <p className="muted">{broken ? 'Named like an image, but not one.' : 'Not shown as text.'}</p>
      )}
    </figure>
  );
}

/** Images side by side, and the sizes of anything else. */
export function BinaryDiff({
  path,
  before,
  after,
}: {
  readonly path: string;
  readonly before: Content;
  readonly after: Content;
}): ReactNode {
  const type = getImageType(path);
  return (
    <div className="diff-binary">
      {before !== null && <BinarySide name="Before" content={before} type={type} />}
      {after !== null && <BinarySide name="After" content={after} type={type} />}
    </div>
  );
}
