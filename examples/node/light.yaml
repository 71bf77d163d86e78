inputs: { image: image }
steps:
  light: { use: image.brightness, in: { image: image } }
outputs: { brightness: light.brightness }
