const ms = require("ms");

exports.label = (time) => ms(time);

exports.shout = (time) => {
  const withFixMarker = `${ms(time)}!`;
  return withFixMarker;
};
