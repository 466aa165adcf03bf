// F1 to F4 ask for a file, several, a file to save and a folder. Each answer is a line of $ANSWERS.

import java.io.File;
import java.nio.file.*;
import java.util.*;
import javax.swing.*;

public class Choose {
    static void ask(JFrame frame, String key) {
        JFileChooser chooser = new JFileChooser();
        chooser.setDialogTitle("Pick");
        chooser.setMultiSelectionEnabled(key.equals("F2"));
        if (key.equals("F4")) chooser.setFileSelectionMode(JFileChooser.DIRECTORIES_ONLY);
        int answer = key.equals("F3") ? chooser.showSaveDialog(frame) : chooser.showOpenDialog(frame);
        File[] files = key.equals("F2") ? chooser.getSelectedFiles() : new File[] {chooser.getSelectedFile()};
        StringJoiner line = new StringJoiner("\t", "", "\n");
        if (answer == JFileChooser.APPROVE_OPTION) for (File file : files) line.add(file.getPath());
        try {
            Files.writeString(Path.of(System.getenv("ANSWERS")), line.toString(), StandardOpenOption.APPEND);
        } catch (java.io.IOException error) {
            throw new RuntimeException(error);
        }
    }

    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            JFrame frame = new JFrame("chooser");
            frame.add(new JButton("Nothing"));
            for (String key : List.of("F1", "F2", "F3", "F4")) {
                frame.getRootPane().registerKeyboardAction(
                    event -> ask(frame, key), KeyStroke.getKeyStroke(key), JComponent.WHEN_IN_FOCUSED_WINDOW);
            }
            frame.setSize(400, 300);
            frame.setVisible(true);
        });
    }
}
